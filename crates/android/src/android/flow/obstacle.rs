//! The limits of what the analysis can see.

use std::fmt;

/// Why the analysis cannot see where something leads, or what leads to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Obstacle {
    /// A widget of Jetpack Compose has no constant label, or it is not known what shows it.
    Compose,
    /// A class or a method is picked by reflection.
    Reflection,
    /// Activities are looked up in the package manager.
    PackageQuery,
    /// An intent's target is not known.
    Target,
    /// A navigation action is not known.
    Destination,
    /// A listener's widget is not known.
    Widget,
    /// The app hides a widget, and never shows it.
    Invisible,
    /// A callback waits for another activity's result.
    Result,
    /// Android alone decides when a callback runs.
    System,
    /// Only the host of an app widget sets a callback off.
    AppWidget,
    /// A call is made only by the handler of an exception.
    Exception,
    /// The component has too much code to follow at the finest precision.
    Size,
}

impl fmt::Display for Obstacle {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Compose => "Compose draws widgets that the code does not name, which `aeting explore` can find on a device",
            Self::Reflection => "reflection picks a class or a method at run time",
            Self::PackageQuery => "activities are looked up in the package manager at run time",
            Self::Target => "an intent's target is computed at run time",
            Self::Destination => "a navigation target is computed at run time",
            Self::Widget => "the listener's widget could not be identified",
            Self::Invisible => "the app hides its widget",
            Self::Result => "it needs a result from another activity",
            Self::System => "Android decides when to call it",
            Self::AppWidget => {
                "only a launcher that shows the app widget can update it, as the shell may not"
            }
            Self::Exception => "only after an exception",
            Self::Size => "the component is so large that its calls were followed less exactly",
        })
    }
}
