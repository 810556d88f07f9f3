//! Typed indices.

/// Declares a `u32` index with a type of its own.
#[macro_export]
macro_rules! id {
    ($(#[$doc:meta])* $visibility:vis $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        $visibility struct $name(#[doc(hidden)] pub u32);

        #[allow(dead_code, reason = "not every index needs both conversions")]
        impl $name {
            #[inline(always)]
            #[doc(hidden)]
            pub fn new(index: usize) -> Self {
                Self(index as u32)
            }

            #[inline(always)]
            #[doc(hidden)]
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    };
}
