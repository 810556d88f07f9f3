//! Ways to decide a check without visiting every state.
