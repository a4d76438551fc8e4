//! xapp
