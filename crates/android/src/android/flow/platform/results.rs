//! The results that one activity gives to another.

use super::{
    super::{Effect, Machine, Slot, Value},
    Call,
};

impl<'p> Machine<'p> {
    pub(super) fn result_call(&mut self, call: &Call<'p, '_>) -> Option<Value> {
        match call.name {
            "registerForActivityResult" => {
                self.opaque_call(call);
                let launcher = self.allocate("Landroidx/activity/result/ActivityResultLauncher;");
                self.write(launcher, Slot::Type, call.first());
                self.write(launcher, Slot::Content, call.last());
                return Some(self.reference(launcher));
            }
            "launch" if call.class == "ActivityResultLauncher" => self.launch(call.receiver),
            "getResultCode" if call.class == "ActivityResult" => return Some(self.code_of(call.receiver)),
            "setResult" if call.member.signature.starts_with("(I") => {
                let codes = self.values.numbers(call.first());
                if codes.is_empty() || codes.contains(&Effect::RESULT_OK) {
                    self.emit(Effect::Succeed);
                }
            }
            name if name.starts_with("startActivit") && name.ends_with("ForResult") => {
                let code = call.argument("I").unwrap_or(Value::UNKNOWN);
                self.emit(Effect::AwaitResult { callbacks: Value::EMPTY, code });
            }
            _ => {}
        }
        None
    }

    /// A test grants each permission that it is asked for, so that result needs no step.
    fn launch(&mut self, launcher: Value) {
        let [contracts, callbacks] = [Slot::Type, Slot::Content].map(|slot| self.read_all(launcher, slot));
        let mut contracts = self.values.objects(contracts).into_iter();
        if contracts.any(|contract| self.object(contract).class.contains("Permission")) {
            for callback in self.values.objects(callbacks) {
                self.call_back(callback, &["onActivityResult"], |_| None);
            }
        } else if callbacks != Value::EMPTY {
            self.emit(Effect::AwaitResult { callbacks, code: Value::UNKNOWN });
        }
    }
}
