"""Records to and from tables: workbooks, CSV files and data frames."""
