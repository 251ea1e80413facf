"""Files and messages become reports, records and evidence."""
