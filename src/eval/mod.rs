//! The functional language: values, events and process terms.
