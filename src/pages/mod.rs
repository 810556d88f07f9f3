//! Python page objects.
