"""The JVM, the builds that it runs on, and the files that it shares with Python."""
