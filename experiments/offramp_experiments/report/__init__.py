"""The report's page, figures and tables."""
