"""What players touch: dice logs, records, tables, reports and the web page. Nothing here is public."""
