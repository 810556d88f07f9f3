//! What a device shows, and what fingers and keys do to it. Widgets lie in one column, all in view.

use std::{collections::BTreeMap, sync::Arc};

use super::{
    app::{App, Effect, Screen, Widget},
    phone::State,
};

pub const WIDTH: u32 = 1080;
pub const HEIGHT: u32 = 2400;

pub const SHADE: &str = "com.android.systemui/NotificationShade";

const LAUNCHER: &str = "com.android.launcher3/com.android.launcher3.Launcher";

/// The keys that models name, by Android's numbers.
const KEYS: [(&str, &str); 9] = [
    ("3", "home"),
    ("4", "back"),
    ("24", "volume_up"),
    ("25", "volume_down"),
    ("26", "power"),
    ("27", "camera"),
    ("66", "enter"),
    ("82", "menu"),
    ("84", "search"),
];

/// An open screen.
pub struct Frame {
    pub app: Arc<App>,
    pub screen: usize,
    /// What was typed, by widget.
    texts: BTreeMap<usize, String>,
    is_menu_open: bool,
    pub has_keyboard: bool,
}

/// A widget in view.
pub struct View<'a> {
    /// Its place among the screen's widgets.
    pub index: usize,
    pub widget: &'a Widget,
    pub text: &'a str,
    pub top: u32,
    pub bottom: u32,
}

/// Picks a widget's effects for one gesture.
pub type Gesture = fn(&Widget) -> &[Effect];

pub const CLICK: Gesture = |widget| &widget.click;
pub const LONG_CLICK: Gesture =
    |widget| if widget.long_click.is_empty() { &widget.click } else { &widget.long_click };
pub const SWIPE: Gesture = |widget| &widget.swipe;

impl Frame {
    pub fn new(app: Arc<App>, screen: usize) -> Self {
        Self { app, screen, texts: BTreeMap::new(), is_menu_open: false, has_keyboard: false }
    }

    fn screen(&self) -> &Screen {
        &self.app.screens[self.screen]
    }
}

impl State {
    pub fn window(&self) -> &str {
        self.stack.last().map_or(LAUNCHER, |frame| &frame.screen().window)
    }

    /// The activity that has the focus, or would have it without the notification shade.
    pub fn activity(&self) -> &str {
        let mut windows = self.stack.iter().rev().map(|frame| frame.screen().window.as_str());
        windows.find(|&window| window != SHADE).unwrap_or(LAUNCHER)
    }

    /// The package of the window.
    pub fn foreground(&self) -> &str {
        self.window().split('/').next().unwrap_or_default()
    }

    pub fn views(&self) -> Vec<View<'_>> {
        let Some(frame) = self.stack.last().filter(|_| !self.is_locked) else { return Vec::new() };
        let shows = |widget: &Widget| {
            widget.in_menu == frame.is_menu_open && self.holds(&frame.app, &widget.requires)
        };
        let widgets: Vec<_> =
            frame.screen().widgets.iter().enumerate().filter(|(_, widget)| shows(widget)).collect();
        let height = HEIGHT / widgets.len().max(12) as u32;
        let view = |(row, (index, widget)): (u32, (usize, _))| {
            let text = frame.texts.get(&index).unwrap_or(&frame.screen().widgets[index].text);
            View { index, widget, text, top: row * height, bottom: (row + 1) * height }
        };
        (0..).zip(widgets).map(view).collect()
    }

    /// Makes a gesture at a height on the screen.
    pub fn touch(&mut self, y: u32, gesture: Gesture) {
        let touched =
            self.views().iter().find(|view| (view.top..view.bottom).contains(&y)).map(|view| view.index);
        self.stack.last_mut().into_iter().for_each(|frame| frame.is_menu_open = false);
        touched.into_iter().for_each(|index| self.act(index, gesture));
    }

    pub fn set_text(&mut self, index: usize, text: &str) {
        if let Some(frame) = self.stack.last_mut() {
            frame.texts.insert(index, text.to_owned());
            frame.has_keyboard = true;
        }
        self.act(index, |widget| &widget.typing);
    }

    pub fn press(&mut self, key: &str) {
        let key = &*key_name(key);
        if let "power" | "sleep" | "wakeup" = key {
            return self
                .switch("screen", key == "wakeup" || key == "power" && !self.flags.contains("screen"));
        }
        let Some(frame) = self.stack.last_mut() else { return };
        let (app, screen) = (frame.app.clone(), frame.screen);
        let effects = app.screens[screen].keys.get(key);
        match key {
            "back" if frame.has_keyboard => return frame.has_keyboard = false,
            "back" | "menu" if frame.is_menu_open => return frame.is_menu_open = false,
            "menu" => frame.is_menu_open = frame.screen().widgets.iter().any(|widget| widget.in_menu),
            "home" => self.hidden = std::mem::take(&mut self.stack),
            "back" if effects.is_none() => {
                self.stack.pop();
                self.on_screen(|screen| &screen.resume);
            }
            _ => {}
        }
        effects.into_iter().for_each(|effects| self.perform(&app, effects));
    }

    /// Carries out effects of the visible screen's own.
    pub fn on_screen(&mut self, effects: impl Fn(&Screen) -> &[Effect]) {
        if let Some((app, screen)) = self.stack.last().map(|frame| (frame.app.clone(), frame.screen)) {
            self.perform(&app, effects(&app.screens[screen]));
        }
    }

    /// Shows the notifications, which an app has as a screen in the shade's window.
    pub fn open_shade(&mut self) {
        let mut apps = self.apps.values().map(|installed| &installed.app);
        if let Some((app, screen)) = apps.find_map(|app| Some((app.clone(), app.screen(SHADE)?))) {
            self.open(&app, screen);
        }
    }

    /// Does what a tap on the app's icon does: brings back its screens, or opens the first.
    pub fn launch(&mut self, app: &Arc<App>, screen: usize) {
        let is_ours = |stack: &[Frame]| stack.first().is_some_and(|frame| frame.app.package == app.package);
        if !is_ours(&self.stack) {
            let hidden = std::mem::replace(&mut self.hidden, std::mem::take(&mut self.stack));
            if is_ours(&hidden) { self.stack = hidden } else { self.open(app, screen) }
        }
    }

    fn act(&mut self, index: usize, gesture: Gesture) {
        self.on_screen(|screen| gesture(&screen.widgets[index]));
    }
}

/// A key as models name it, from its number or its name in any of its forms.
pub fn key_name(key: &str) -> String {
    let named = KEYS.iter().find(|(number, _)| *number == key).map_or(key, |pair| pair.1);
    named.to_lowercase().replace("keycode_", "")
}
