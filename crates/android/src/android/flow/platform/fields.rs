//! The fields of Android's and of libraries' classes. R8 turns a call of a library's getter or setter into a read or a
//! write of the field behind it, so those fields mean what the calls do.

use super::super::{Machine, Role, Slot, Value};
use crate::android::dex::Member;

/// How the fields of a dialog's builder begin for each button, in the order of the buttons' numbers.
const BUTTONS: [&str; 3] = ["mPositiveButton", "mNegativeButton", "mNeutralButton"];

impl Machine<'_> {
    pub(in crate::android::flow) fn foreign_field(&mut self, field: &Member, holder: Option<Value>) -> Value {
        match (&*field.name, holder) {
            ("what", Some(message)) => self.code_of(message),
            ("itemView", Some(view_holder)) => self.element(view_holder),
            ("mRoot", Some(binding)) => binding,
            // A builder and its parameters are one object.
            (_, Some(builder)) if field.signature.ends_with("$AlertParams;") => builder,
            _ => Value::UNKNOWN,
        }
    }

    pub(in crate::android::flow) fn set_foreign_field(
        &mut self,
        field: &Member,
        holder: Option<Value>,
        value: Value,
    ) {
        let holder = holder.unwrap_or(Value::UNKNOWN);
        let button =
            BUTTONS.iter().zip(1u8..).find_map(|(start, it)| Some((it, field.name.strip_prefix(start)?)));
        let dialog = self.having_role(holder, Role::Dialog).first().copied();
        match (dialog, &*field.name, button) {
            (Some(dialog), _, Some((number, "Text"))) => self.write(dialog, Slot::Button(number), value),
            (Some(dialog), _, Some((number, "Listener"))) => {
                let label = self.read(dialog, Slot::Button(number));
                self.add_button(holder, -i64::from(number), label, value);
            }
            (Some(dialog), "mTitle", _) => self.write(dialog, Slot::Label, value),
            (Some(dialog), "mMessage", _) => self.write(dialog, Slot::Content, value),
            (Some(dialog), "mItems", _) => self.write(dialog, Slot::Rows, value),
            (Some(dialog), "mIsSingleChoice" | "mIsMultiChoice", _) => {
                self.write(dialog, Slot::Choice, value)
            }
            (Some(dialog), "mView" | "mViewLayoutResId", _) => _ = self.inflate(&[value], Some(dialog), None),
            (_, "mRecyclerView", _) if field.class.ends_with("/ItemTouchHelper;") => {
                self.attach_swipes(holder, value)
            }
            _ => self.pass_to_foreign(value, &field.signature, holder),
        }
    }
}
