//! Compose Navigation. A route is a string, a class or an instance of one. Which of a call's arguments is the route is
//! settled later, by comparing them all with the routes that the app declares.

use itertools::Itertools;

use super::{
    super::{Atom, Machine, Value, platform::Call},
    Ui,
    library::{OBJECT, STRING, Type},
};
use crate::android::dex::{Dispatch, MethodId, Op};

/// Strings of `navigate`, which show where R8 has inlined it.
const INLINED: &[&str] =
    &["android-app://androidx.navigation/", "Cannot navigate to ", "Destination with route "];

impl<'p> Machine<'p> {
    /// All the routes that some values may be.
    fn routes(&mut self, values: impl IntoIterator<Item = Value>) -> Value {
        let route = |atom| match atom {
            Atom::Object(object) if self.library().invoke(self.object(object).class).is_none() => {
                Some(Atom::Class(self.object(object).class))
            }
            Atom::Text(_) | Atom::Prefix(_) | Atom::Class(_) | Atom::State(..) => Some(atom),
            _ => None,
        };
        let routes = values.into_iter().flat_map(|it| self.values.atoms(it)).filter_map(route).collect_vec();
        self.values.of(routes, true)
    }

    pub(super) fn navigation_by_route(&mut self, call: &Call<'p, '_>, owner: Option<Type>) -> Option<Value> {
        let library = self.library();
        let is_route = |(parameter, _): &(&str, Value)| {
            parameter.starts_with('L') && !library.is(parameter, Type::NavController)
        };
        let given = || call.typed().filter(is_route).map(|(_, value)| value);
        let is_graph = call.name == "<init>" && owner == Some(Type::NavGraphBuilder)
            || call.name.starts_with("navigation") && call.class == "NavGraphBuilderKt";
        if is_graph {
            let routes = self.routes(given());
            self.show_ui(Ui::Graph(routes));
            return (call.name == "<init>").then_some(Value::UNKNOWN);
        }
        let is_bridge = call.name.ends_with("$default");
        // A navigation graph in XML is followed by the ids of its actions.
        let is_by_id = call.name.starts_with("navigate")
            && (call.argument("NavDirections").is_some() || call.member.parameters().take(2).contains(&"I"));
        if owner != Some(Type::NavController)
            || call.name == "<init>"
            || call.dispatch == Dispatch::Static && !is_bridge
            || is_by_id
        {
            return None;
        }
        let routes = self.routes(given());
        let has_route = call.member.parameters().any(|it| it == STRING) || routes != Value::UNKNOWN;
        // `popBackStack(route, inclusive = true)` leaves that route too.
        let leaves_route = call.argument("Z").is_some_and(|it| self.exact_number(it) == Some(1));
        match call.member.result() {
            _ if call.name.starts_with("clearBackStack") || call.argument("Intent").is_some() => {}
            "Z" if leaves_route => self.show_ui(Ui::Pop),
            "V" | "Z" if has_route || call.name.starts_with("navigate") && call.name != "navigateUp" => {
                self.show_ui(Ui::Navigate(routes));
            }
            "Z" => self.show_ui(Ui::Pop),
            _ => {}
        }
        Some(Value::UNKNOWN)
    }

    /// Where `navigate` is inlined, its route is in one of the registers.
    pub(in crate::android::flow) fn inlined_navigation(&mut self, text: &str, registers: &[Value]) {
        let (library, routine) = (self.library(), self.code.routine(self.method(self.current)));
        let mut calls = routine.into_iter().flat_map(|routine| routine.body.calls());
        if INLINED.contains(&text) && calls.any(|(_, call)| library.is(&call.class, Type::NavController)) {
            let routes = self.routes(registers.iter().copied());
            self.show_ui(Ui::Navigate(routes));
        }
    }

    /// Notes the start of a navigation host. If only one is ever passed, R8 moves it into the host's own code.
    pub(super) fn start_navigation(&mut self, call: &Call<'p, '_>, host: Option<MethodId>) {
        if !self.library().takes(call.member, Type::NavController) || self.lambdas(call).next().is_none() {
            return;
        }
        let code = host.and_then(|host| self.code.routine(host)).into_iter().flat_map(|it| &it.body.code);
        let constants = code.filter(|it| matches!(it.op, Op::String(..) | Op::Class(_)));
        let constants = constants.map(|instruction| self.constant(&instruction.op)).collect_vec();
        let routes = self.routes(call.arguments.iter().copied().chain(constants));
        self.show_ui(Ui::Start(routes));
    }

    /// Declares a destination, if a call gives a route to content.
    pub(super) fn destination(&mut self, call: &Call<'p, '_>, content: Value) -> bool {
        let library = self.library();
        let is_builder = match call.name {
            "<init>" => self.code.program().lineage(&call.member.class).nth(1).is_some_and(|it| it != OBJECT),
            _ => call.dispatch == Dispatch::Static,
        };
        let is_route =
            |(parameter, _): &(&str, Value)| *parameter == STRING || library.is(parameter, Type::KClass);
        let Some((_, route)) = call.typed().find(is_route).filter(|_| is_builder && !self.is_surveying)
        else {
            return false;
        };
        let is_dialog = call.name.starts_with("dialog") || call.class.starts_with("Dialog");
        let content = self.part(0, |machine| _ = machine.run(content, |_, _| None));
        self.show_ui(Ui::Destination { route, content, is_dialog });
        true
    }
}
