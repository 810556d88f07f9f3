//! Runs on a device, coverage and statistics.
