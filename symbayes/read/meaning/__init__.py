"""From syntax trees to typed terms and facts, by shape inference and the field's conventions."""
