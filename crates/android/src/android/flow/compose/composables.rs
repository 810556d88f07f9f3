//! The library's composables and modifiers. A lambda without parameters is a click handler, composable lambdas are the
//! content that names the widget, and a string is a text or a description.

use itertools::Itertools;

use super::{
    super::{Atom, Context, Effect, Input, Listener, Machine, Obstacle, Slot, Value, platform::Call},
    Node, Ui,
    library::{STRING, Type},
};
use crate::android::dex::{Dispatch, MethodId};

/// The class of the objects that stand for a modifier with a handler, a tag or a description.
const MODIFIER: &str = "Landroidx/compose/ui/Modifier;";
/// A lazy list of at most this many items is composed for each of them.
const ITEM_LIMIT: i64 = 16;
/// The ends of the names of composables that open a window.
const WINDOWS: &[&str] = &["Dialog", "ModalBottomSheet", "Popup", "DropdownMenu"];
/// The ends of the names of composables whose lambda without parameters is no click handler.
const UNTOUCHED: &[&str] = &["Effect", "ProgressIndicator", "PullToRefreshBox"];

impl<'p> Machine<'p> {
    pub(super) fn composable(&mut self, call: &Call<'p, '_>, method: Option<MethodId>) -> Value {
        let library = self.library();
        // The compiler's own calls, which note positions in the source or set up a layout, take the composer first.
        let is_plumbing = call.member.parameters().next().is_some_and(|it| library.is(it, Type::Composer));
        if is_plumbing && call.member.result() == "V" {
            return Value::UNKNOWN;
        }
        if self.is_surveying {
            for lambda in self.lambdas(call).collect_vec() {
                self.run_later(lambda);
            }
            return Value::UNKNOWN;
        }
        if call.member.result() != "V" {
            return self.composable_value(call);
        }
        // Kotlin appends a hash to the name of a function that takes a value class.
        let name = call.name.split(['-', '$']).next().unwrap_or(call.name);
        let is_named = |ends: &[&str]| ends.iter().any(|end| name.ends_with(end));
        let shape = method.and_then(|method| library.shapes.get(&method));
        let (contents, mut others): (Vec<_>, Vec<_>) =
            self.lambdas(call).partition(|&it| self.is_content(it));
        let mut take = |arity| {
            let at = others.iter().position(|&it| self.arity(it) == Some(arity));
            at.map(|at| others.remove(at))
        };
        let is_field = is_named(&["TextField"]) || shape.is_some_and(|it| it.is_field);
        // A switch, a check box or a slider takes its value and then the handler of a change.
        let takes_value = matches!(call.member.parameters().next_tuple(), Some(("Z" | "F", next)) if library.is_function(next));
        let change = if is_field || takes_value { take(1) } else { None };
        let action = if is_named(UNTOUCHED) { None } else { take(0) };
        let is_window = action.is_some() && (is_named(WINDOWS) || shape.is_some_and(|it| it.is_window));
        let is_visible = !contents.is_empty() || library.takes(call.member, Type::Modifier);
        let modifiers = self.modifiers(call);

        self.start_navigation(call, method);
        let content = self.part(0, |machine| {
            machine.labels(call, name, modifiers, is_field);
            machine.contents(call, &contents);
            // Where R8 has put the app's content into a scaffold, that is composed by the lambda that measures it.
            let is_run = |&lambda: &Value| {
                library.is_shrunk || machine.arity(lambda) <= Some(1) || machine.is_suspending(lambda)
            };
            for lambda in others.into_iter().filter(is_run).collect_vec() {
                machine.run_later(lambda);
            }
            if let Some(dismiss) = action.filter(|_| is_window && !is_field) {
                machine.show_ui(Ui::Back(dismiss));
            }
        });
        let tag = self.read_all(modifiers, Slot::Id);
        match (change, action) {
            (Some(handlers), _) if is_field => self.show_ui(Ui::Field { handlers, text: call.first(), tag }),
            (_, Some(_)) if is_window && !contents.is_empty() => {
                let window = self.part(1, |machine| machine.show_ui(Ui::Window(content)));
                self.include_if(call.argument("Z"), window);
                return Value::UNKNOWN;
            }
            (_, Some(handlers)) if !is_visible && call.argument("Z").is_some() => {
                self.show_ui(Ui::Back(handlers))
            }
            (_, Some(effect)) if !is_visible && library.is_shrunk => _ = self.run_later(effect),
            (Some(handlers), _) | (_, Some(handlers)) => {
                self.show_ui(Ui::Control { callback: "onClick", handlers, content, tag });
            }
            _ => {}
        }
        self.controls(modifiers, content);
        let is_plain = change.is_none() && action.is_none() && !contents.is_empty();
        let mut first = call.typed().take(2).filter(|&(parameter, _)| is_plain && parameter == "Z");
        self.include_if(first.next().map(|(_, visible)| visible), content);
        Value::UNKNOWN
    }

    fn labels(&mut self, call: &Call<'p, '_>, name: &str, modifiers: Value, is_field: bool) {
        let description = self.read_all(modifiers, Slot::Label);
        if description != Value::EMPTY {
            self.show_ui(Ui::Description(description));
        }
        let Some((_, text)) = call.typed().find(|&(parameter, _)| parameter == STRING && !is_field) else {
            return;
        };
        if name.ends_with("Text") || self.library().takes(call.member, Type::TextStyle) {
            self.show_ui(Ui::Text(text));
        } else if name.ends_with("Image") || self.lambdas(call).next().is_none() {
            self.show_ui(Ui::Description(text));
        }
    }

    /// Composes the content of a call. An animation hands it the state that it was given, and a drawer shows the
    /// first only while it is open.
    fn contents(&mut self, call: &Call<'p, '_>, contents: &[Value]) {
        let library = self.library();
        let target = call.typed().next().filter(|(parameter, _)| parameter.starts_with('L'));
        let target = target.map(|(_, value)| value).filter(|&value| self.shown_state(value).is_some());
        let mut drawer = call.typed().find(|(parameter, _)| library.is(parameter, Type::DrawerState));
        for &content in contents {
            // The composer and a mask of changed arguments come last.
            let given = |index, arity| target.filter(|_| index + 3 == arity);
            if let Some((_, state)) = drawer.take().filter(|_| contents.len() > 1) {
                let is_open = self.is_drawer_open(state);
                let sheet = self.part(2, |machine| _ = machine.run(content, given));
                self.include_if(Some(is_open), sheet);
            } else {
                self.run(content, given);
            }
        }
    }

    pub(super) fn show_items(&mut self, content: Value, count: Option<Value>) {
        match count.and_then(|count| self.exact_number(count)) {
            Some(count @ 1..=ITEM_LIMIT) => {
                for position in 0..count {
                    let position = self.number(position);
                    self.run(content, |index, _| (index == 1).then_some(position));
                }
            }
            _ => _ = self.run_later(content),
        }
    }

    /// A composable that gives a value: a string resource, a view model, or whatever is remembered.
    fn composable_value(&mut self, call: &Call<'p, '_>) -> Value {
        let result = call.member.result();
        if self.library().is(result, Type::Modifier) {
            self.trace.node = Some(Node::Start(self.modifiers(call)));
            return Value::UNKNOWN;
        }
        if let Some(id) = call.argument("I").filter(|_| result == STRING) {
            return self.string_resource(id);
        }
        if let Some(state) = self.state_call(&mut call.clone(), None, self.library().type_of(result)) {
            return state;
        }
        let mut value = Value::UNKNOWN;
        for lambda in self.lambdas(call).collect_vec() {
            if self.arity(lambda) == Some(0) || self.is_content(lambda) || self.is_suspending(lambda) {
                let made = self.run_later(lambda);
                value = self.values.join(value, made);
            } else {
                self.wait_for(lambda, Obstacle::System);
            }
        }
        let is_class = |(parameter, _): &(&str, Value)| *parameter != STRING;
        for class in call.typed().filter(is_class).flat_map(|(_, it)| self.classes(it)).collect_vec() {
            let view_model = self.instance(class);
            let methods = self.code.class(class).into_iter().flat_map(|class| class.methods());
            for constructor in methods.filter(|&method| self.code.name(method) == "<init>") {
                let context = self.enter(constructor, view_model, |_| None);
                self.trace.callees.push(context);
            }
        }
        value
    }

    /// The text of a resource, or its start if it has a place for an argument.
    fn string_resource(&mut self, id: Value) -> Value {
        let resources = &self.code.apk.resources;
        self.values.map(id, |values, atom| {
            let Atom::Int(id) = atom else { return None };
            let text = resources.text(id.try_into().ok()?)?;
            Some(match text.split_once('%') {
                Some((start, _)) => Atom::Prefix(values.symbol(start.to_owned())),
                None => Atom::Text(values.symbol(text)),
            })
        })
    }

    /// Registers lambdas that no step is known to set off.
    fn wait_for(&mut self, lambdas: Value, obstacle: Obstacle) {
        for callback in self.invocations(lambdas) {
            let input = Input::Hidden(obstacle);
            self.emit(Effect::Listen(Listener { source: Value::UNKNOWN, input, callback: Some(callback) }));
        }
    }

    /// The modifiers of a call that matter to a test.
    fn modifiers(&mut self, call: &Call<'p, '_>) -> Value {
        let all = call.arguments.iter().chain([&call.receiver]).flat_map(|&it| self.values.objects(it));
        let modifiers = all.filter(|&it| self.object(it).class == MODIFIER).map(Atom::Object).collect_vec();
        self.values.of(modifiers, true)
    }

    /// Makes `content` a widget for each handler among some modifiers.
    pub(super) fn controls(&mut self, modifiers: Value, content: Context) {
        for (slot, callback) in [(Slot::Content, "onClick"), (Slot::Choice, "onLongClick")] {
            let [handlers, tag] = [slot, Slot::Id].map(|slot| self.read_all(modifiers, slot));
            if handlers != Value::EMPTY {
                self.show_ui(Ui::Control { callback, handlers, content, tag });
            }
        }
    }

    /// A chain of modifiers is the set of its links that matter.
    pub(super) fn modifier_call(&mut self, call: &mut Call<'p, '_>, made: Option<Type>) -> Option<Value> {
        let library = self.library();
        match call.name {
            "setContentDescription" | "setTestTag" if call.dispatch == Dispatch::Static => {
                let slot = if call.name == "setTestTag" { Slot::Id } else { Slot::Label };
                self.write_all(call.first(), slot, call.last());
                return Some(Value::UNKNOWN);
            }
            "setTestTagsAsResourceId" if self.exact_number(call.last()) != Some(0) => {
                self.show_ui(Ui::PublishTags);
                return Some(Value::UNKNOWN);
            }
            // Before Compose 1.6, a layout takes its modifier through a function that gives a composable lambda.
            _ if library.is_function(call.member.result()) && library.takes(call.member, Type::Modifier) => {
                self.trace.node = Some(Node::Start(self.modifiers(call)));
                return Some(Value::UNKNOWN);
            }
            _ if made != Some(Type::Modifier) => return None,
            _ => {}
        }
        let mut chain = self.modifiers(call);
        let lambdas = self.lambdas(call).collect_vec();
        let is_tag = call.name == "testTag" || call.class == "TestTagElement";
        if self.is_surveying || lambdas.is_empty() && !is_tag {
            return Some(call.give(chain));
        }
        let link = self.allocate(MODIFIER);
        let reference = self.reference(link);
        let is_toggle = call.member.class.contains("/selection/");
        let (handlers, others): (Vec<_>, Vec<_>) =
            lambdas.into_iter().partition(|&it| is_toggle || self.arity(it) == Some(0));
        // `combinedClickable` takes the handlers of a long click, a double click and a click, in that order.
        let first =
            call.typed().find(|(parameter, _)| library.is_function(parameter)).map(|(_, value)| value);
        let long_click = handlers.first().filter(|&&it| handlers.len() > 1 && Some(it) == first);
        let tag = is_tag.then(|| call.last());
        for (slot, value) in
            [(Slot::Content, handlers.last()), (Slot::Choice, long_click), (Slot::Id, tag.as_ref())]
        {
            value.into_iter().for_each(|&value| self.write(link, slot, value));
        }
        for lambda in others {
            if self.is_suspending(lambda) {
                self.wait_for(lambda, Obstacle::Compose);
            } else if self.arity(lambda) == Some(1) {
                self.run(lambda, |_, _| Some(reference));
                self.trace.acts.pop();
            } else {
                let composed = self.run_later(lambda);
                chain = self.values.join(chain, composed);
            }
        }
        let chain = self.values.join(chain, reference);
        Some(call.give(chain))
    }
}
