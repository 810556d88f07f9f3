//! Intents, their filters, pending intents and notifications, and the calls that send them.

use super::{
    super::{Atom, Effect, Machine, Role, Slot, Value},
    Call,
};
use crate::android::{
    dex::Dispatch,
    framework::{Via, destructive},
};

const INTENT: &str = "Landroid/content/Intent;";
const RECEIVER_NOT_EXPORTED: i64 = 4;
const PROPERTIES: [Slot; 6] =
    [Slot::Component, Slot::Package, Slot::Action, Slot::Category, Slot::Data, Slot::Type];

/// What a call that takes an intent does with it.
fn sending(name: &str) -> Option<Via> {
    Some(match name {
        "startService" | "startForegroundService" | "startWakefulService" | "enqueueWork" => {
            Via::StartService
        }
        "stopService" => Via::StopService,
        "bindService" => Via::BindService,
        "launch" | "navigateUpTo" | "addNextIntent" | "addNextIntentWithParentStack" | "setContent" => {
            Via::StartActivity
        }
        _ if name.starts_with("startActivit") => Via::StartActivity,
        _ if name.starts_with("send") && name.contains("Broadcast") => Via::SendBroadcast,
        _ => return None,
    })
}

impl<'p> Machine<'p> {
    pub(super) fn intent_call(&mut self, call: &mut Call<'p, '_>) -> Option<Value> {
        let is_intent = matches!(call.class, "Intent" | "IntentFilter");
        match (call.class, call.name) {
            ("Intent", "createChooser") => return Some(call.first()),
            ("Intent", "makeMainActivity" | "makeRestartActivityTask") => {
                let intent = self.construct(INTENT);
                self.set_component(intent, call);
                return Some(intent);
            }
            _ if is_intent && call.dispatch != Dispatch::Static => return Some(self.edit_intent(call)),
            ("ComponentName", "<init>") => self.write_all(call.receiver, Slot::Content, call.last()),
            ("PendingIntent", _) if call.dispatch == Dispatch::Static => return self.pending_intent(call),
            (_, "registerReceiver") => {
                let (receiver, filter) =
                    (call.argument("BroadcastReceiver")?, call.argument("IntentFilter")?);
                let flags = self.values.numbers(call.argument("I").unwrap_or(Value::EMPTY));
                let is_exported = flags.iter().all(|flags| flags & RECEIVER_NOT_EXPORTED == 0);
                let is_local = call.class.starts_with("Local");
                self.emit(Effect::Register { receiver, filter, is_local, is_exported });
            }
            (class, name) if destructive::is_named(class, name) => self.emit(Effect::Destroy),
            (_, "unbindService") => self.emit(Effect::Signal(Via::UnbindService)),
            (_, "stopSelf" | "stopSelfResult") => self.emit(Effect::Signal(Via::StopService)),
            (_, "startForeground") => self.emit(Effect::Signal(Via::Notify)),
            (_, "stopForeground") => self.emit(Effect::Signal(Via::CancelNotification)),
            ("NotificationManager" | "NotificationManagerCompat", name) => match name {
                "notify" => self.emit(Effect::Signal(Via::Notify)),
                "cancel" | "cancelAll" => self.emit(Effect::Signal(Via::CancelNotification)),
                _ => {}
            },
            ("ContentResolver", "insert" | "bulkInsert") => {
                self.emit(Effect::Send(Via::Insert, call.first()))
            }
            ("ContentResolver", "update") => self.emit(Effect::Send(Via::Update, call.first())),
            ("ContentResolver", "delete") => self.emit(Effect::Send(Via::Delete, call.first())),
            ("ContentResolver", "query") | (_, "managedQuery") | ("CursorLoader", "<init>") => {
                self.emit(Effect::Send(Via::Query, call.argument("Uri")?));
            }
            _ => return self.send(call).or_else(|| self.notification_call(call)),
        }
        Some(Value::UNKNOWN)
    }

    fn send(&mut self, call: &Call<'p, '_>) -> Option<Value> {
        let via = sending(call.name)?;
        let is_launcher = call.name == "launch" && !self.having_role(call.first(), Role::Intent).is_empty();
        let intent = if is_launcher { call.first() } else { self.intents_of(call)? };
        if call.name == "enqueueWork" {
            self.set_component(intent, call);
        }
        self.emit(Effect::Send(via, intent));
        for last_receiver in self.values.objects(call.argument("BroadcastReceiver").unwrap_or(Value::EMPTY)) {
            self.call_back(last_receiver, &["onReceive"], |_| None);
        }
        for connection in self.values.objects(call.argument("ServiceConnection").unwrap_or(Value::EMPTY)) {
            self.call_back(connection, &["onServiceConnected"], |_| None);
            self.emit(Effect::Connect(connection));
        }
        Some(call.receiver)
    }

    /// The intent, or the elements of the array of them, that a call takes.
    fn intents_of(&mut self, call: &Call) -> Option<Value> {
        let (parameter, value) = call.typed().find(|(parameter, _)| parameter.ends_with(INTENT))?;
        Some(if parameter == INTENT { value } else { self.element(value) })
    }

    fn edit_intent(&mut self, call: &mut Call<'p, '_>) -> Value {
        if call.name == "getAction" {
            let written = self.read_all(call.receiver, Slot::Action);
            let delivered = self.values.map(call.receiver, |_, atom| match atom {
                Atom::Delivered(action) => Some(action.map_or(Atom::Probe, Atom::Text)),
                _ => None,
            });
            return self.values.join(delivered, written);
        }
        let slot = match call.name {
            "<init>" | "setAction" | "addAction" => Slot::Action,
            "setClass" | "setClassName" | "setComponent" => Slot::Component,
            "setPackage" => Slot::Package,
            "addCategory" => Slot::Category,
            "addDataScheme" => Slot::Data,
            "addDataType" => Slot::Type,
            name if name.starts_with("setData") || name.starts_with("setType") => Slot::Type,
            _ => return if call.member.result() == INTENT { call.receiver } else { Value::UNKNOWN },
        };
        // An intent that was made in code that is not followed gets an object here, to record what is set on it.
        if self.values.objects(call.receiver).is_empty() {
            call.receiver = *call.becomes.insert(self.construct(INTENT));
        }
        let intent = call.receiver;
        self.set_component(intent, call);
        if let Some(text) = call.argument("String").filter(|_| slot != Slot::Component) {
            self.set_property(intent, slot, text);
        }
        if let Some(uri) = call.argument("Uri") {
            self.set_property(intent, Slot::Data, uri);
        }
        if let Some(original) = call.argument("Intent") {
            for slot in PROPERTIES {
                let copied = self.read_all(original, slot);
                if copied != Value::EMPTY {
                    self.set_property(intent, slot, copied);
                }
            }
        }
        intent
    }

    /// Sets an intent's component, if the call names one.
    fn set_component(&mut self, intent: Value, call: &Call) {
        let component = match call.argument("ComponentName") {
            Some(name) => Some(self.element(name)),
            None if call.name == "setClassName" => Some(call.last()),
            None => call.argument("Class"),
        };
        if let Some(component) = component {
            self.set_property(intent, Slot::Component, component);
        }
    }

    fn pending_intent(&mut self, call: &Call<'p, '_>) -> Option<Value> {
        let via = match call.name {
            "getActivity" | "getActivities" => Via::StartActivity,
            "getService" | "getForegroundService" => Via::StartService,
            "getBroadcast" => Via::SendBroadcast,
            _ => return None,
        };
        let intent = self.intents_of(call)?;
        let pending = self.allocate("Landroid/app/PendingIntent;");
        self.write(pending, Slot::Content, intent);
        self.emit(Effect::Pend(via, pending));
        Some(self.reference(pending))
    }

    /// Notes the text on which the user taps to send each pending intent of a notification.
    fn notification_call(&mut self, call: &Call<'p, '_>) -> Option<Value> {
        let is_action = call.class.starts_with("Notification") && call.class.contains("$Action");
        if self.having_role(call.receiver, Role::Notification).is_empty() && !is_action {
            return None;
        }
        let text = call.argument("CharSequence");
        if let Some(title) = text.filter(|_| matches!(call.name, "setContentTitle" | "setLatestEventInfo")) {
            self.write_all(call.receiver, Slot::Label, title);
        }
        if let Some(pending) = call.argument("PendingIntent") {
            self.write_all(pending, Slot::Notification, call.receiver);
            match call.name {
                "setContentIntent" | "setLatestEventInfo" => {}
                _ => self.write_all(pending, Slot::Label, text.unwrap_or(Value::UNKNOWN)),
            }
        }
        Some(call.receiver)
    }
}
