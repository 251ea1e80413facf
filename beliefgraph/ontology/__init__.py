"""OWL in and out, editing, reasoning, and the hierarchy with its distances."""
