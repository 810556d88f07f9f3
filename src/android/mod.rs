//! APK analysis.
