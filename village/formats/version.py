"""The record's format number, apart from the parser so that the command line can state it without a slow import."""

RECORD_FORMAT = 1
