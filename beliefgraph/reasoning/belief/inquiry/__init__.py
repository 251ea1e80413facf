"""Questions about an assessment. None of them stores anything."""
