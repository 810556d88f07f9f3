//! The steps for the idioms of ordinary apps. One app has an activity for each, and in each the user's way ends in a
//! call of the method of `Work` that has the activity's name.

use std::{fs, path::PathBuf};

use regex::Regex;

use assembler::Source;

use crate::aeting;

const NAMESPACES: &str = r#"xmlns:android="http://schemas.android.com/apk/res/android"
    xmlns:app="http://schemas.android.com/apk/res-auto""#;
const ACTIVITY: &str = "Landroid/app/Activity;";
const VIEW: &str = "Landroid/view/View;";
const FRAGMENT: &str = "Landroidx/fragment/app/Fragment;";
const BUILDER: &str = "Landroid/app/AlertDialog$Builder;";
const CLICK: &str = "Landroid/view/View$OnClickListener;";
const HOLDER: &str = "Landroidx/recyclerview/widget/RecyclerView$ViewHolder;";
const ADAPTER: &str = "Landroidx/recyclerview/widget/RecyclerView$Adapter;";
const INTENT: &str = "Landroid/content/Intent;";
const PICK: &str = "Landroid/content/DialogInterface$OnClickListener;";
const ON_PICK: &str = "onClick(Landroid/content/DialogInterface;I)V";

fn class(name: &str, parent: &str, members: &str) -> String {
    format!(".class public Lsample/tiny/{name};\n.super {parent}\n{members}")
}

fn method(signature: &str, code: &str) -> String {
    let end = if signature.ends_with('V') { "return-void" } else { "" };
    format!(".method public {signature}\n.locals 6\n{code}\n{end}\n.end method\n")
}

fn work(name: &str) -> String {
    format!("invoke-static {{}}, Lsample/tiny/Work;->{name}()V\n")
}

/// Calls the method of `Work` only if a register holds a constant.
fn work_if(register: &str, constant: &str, name: &str) -> String {
    format!("const v5, {constant}\nif-ne {register}, v5, :skip\n{}:skip\n", work(name))
}

/// Makes an object in `v1`.
fn make(name: &str) -> String {
    format!("new-instance v1, Lsample/tiny/{name};\ninvoke-direct {{v1}}, Lsample/tiny/{name};-><init>()V\n")
}

/// Makes an intent for an activity, in `v2`.
fn intent_for(activity: &str) -> String {
    format!(
        "new-instance v2, {INTENT}\nconst-class v3, Lsample/tiny/{activity};\n\
         invoke-direct {{v2, p0, v3}}, {INTENT}-><init>(Landroid/content/Context;Ljava/lang/Class;)V\n"
    )
}

/// Finds a view of the activity, in `v0`.
fn find(id: &str) -> String {
    format!(
        "const v0, @id/{id}\ninvoke-virtual {{p0, v0}}, {ACTIVITY}->findViewById(I){VIEW}\nmove-result-object v0\n"
    )
}

/// Gives the object in `v0` a new listener, by a setter that is written `Lclass;->name`.
fn listen(setter: &str, interface: &str, listener: &str) -> String {
    format!("{}invoke-virtual {{v0, v1}}, {setter}({interface})V\n", make(listener))
}

fn on_click(listener: &str) -> String {
    listen(&format!("{VIEW}->setOnClickListener"), CLICK, listener)
}

fn listener(name: &str, interface: &str, signature: &str, code: &str) -> String {
    class(name, "Ljava/lang/Object;", &format!(".implements {interface}\n{}", method(signature, code)))
}

fn click_listener(name: &str, code: &str) -> String {
    listener(name, CLICK, &format!("onClick({VIEW})V"), code)
}

/// A method that `android:onClick` can name.
fn handler(name: &str, code: &str) -> String {
    method(&format!("{name}({VIEW})V"), code)
}

/// A fragment whose button, with the id `next`, runs some code.
fn fragment(name: &str, code: &str) -> String {
    let create = format!(
        "const v0, @layout/page\ninvoke-virtual {{p1, v0, p2}}, Landroid/view/LayoutInflater;->inflate(ILandroid/view/ViewGroup;){VIEW}\n\
         move-result-object v2\n{}{}return-object v2",
        find("next").replace("p0", "v2"),
        on_click(&format!("{name}Tap")),
    );
    let signature = format!(
        "onCreateView(Landroid/view/LayoutInflater;Landroid/view/ViewGroup;Landroid/os/Bundle;){VIEW}"
    );
    class(name, FRAGMENT, &method(&signature, &create)) + &click_listener(&format!("{name}Tap"), code)
}

struct App(Source);

impl App {
    fn code(self, code: &str) -> Self {
        Self(self.0.with("code.smali", code))
    }

    fn xml(self, path: &str, root: &str, content: &str) -> Self {
        Self(self.0.with(&format!("res/{path}.xml"), &format!("<{root} {NAMESPACES}>{content}</{root}>")))
    }

    fn component(self, element: &str) -> Self {
        Self(self.0.with_components(element))
    }

    /// An exported activity that shows these views and then runs `create`.
    fn activity(self, name: &str, views: &str, create: &str, members: &str) -> Self {
        let layout = name.to_lowercase();
        let show = format!(
            "const v0, @layout/{layout}\ninvoke-virtual {{p0, v0}}, {ACTIVITY}->setContentView(I)V\n"
        );
        let create = method("onCreate(Landroid/os/Bundle;)V", &(show + create));
        self.component(&format!(r#"<activity android:name=".{name}" android:exported="true"/>"#))
            .xml(&format!("layout/{layout}"), "LinearLayout", views)
            .code(&class(name, ACTIVITY, &(create + members)))
    }

    /// Adds the class `Work`, each of whose methods differs from one version to the next.
    fn build(&self, version: u32) -> Option<PathBuf> {
        let edited = |&(name, _): &(&str, _)| {
            format!(
                ".method static {name}()V\n.locals 1\nconst v0, {version}\nsput v0, Lsample/tiny/Work;->n:I\nreturn-void\n.end method\n"
            )
        };
        let methods: String = WAYS.iter().chain(UNREACHED).map(edited).collect();
        self.0
            .clone()
            .with(
                "code.smali",
                &class("Work", "Ljava/lang/Object;", &format!(".field static n:I\n{methods}")),
            )
            .build()
    }
}

fn with_bars(app: App) -> App {
    let inflate = "const v1, @menu/bar\ninvoke-virtual {v0, v1, p1}, Landroid/view/MenuInflater;->inflate(ILandroid/view/Menu;)V";
    let chosen = "invoke-interface {p1}, Landroid/view/MenuItem;->getItemId()I\nmove-result v0\n";
    let menu =
        method("onCreateOptionsMenu(Landroid/view/Menu;)Z", &format!("const v0, 0\n{inflate}\nreturn v1"))
            + &method(
                "onOptionsItemSelected(Landroid/view/MenuItem;)Z",
                &format!(
                    "{chosen}{}{}return v0",
                    work_if("v0", "@id/map", "twin"),
                    work_if("v0", "@id/find", "twin").replace(":skip", ":other"),
                ),
            );
    let icon =
        |id, name| find(id) + &listen("Landroid/widget/Toolbar;->setNavigationOnClickListener", CLICK, name);
    let drawer = |content: &str, item: &str| {
        format!(
            r#"<androidx.drawerlayout.widget.DrawerLayout android:id="@+id/drawer"><FrameLayout>{content}</FrameLayout>
            <LinearLayout style="@style/Side">{item}</LinearLayout></androidx.drawerlayout.widget.DrawerLayout>"#
        )
    };
    let open = find("drawer")
        + "const v1, 3\ninvoke-virtual {v0, v1}, Landroidx/drawerlayout/widget/DrawerLayout;->openDrawer(I)V";
    let item = r#"<Button android:text="Legal" android:onClick="legal"/>"#;
    let bottom = "Lcom/google/android/material/navigation/NavigationBarView";
    let selected = format!("{bottom}$OnItemSelectedListener;");
    let tabs = "Lcom/google/android/material/tabs/TabLayout";
    let tab_selected = format!("{tabs}$OnTabSelectedListener;");
    app.activity("Twin", "", "", &menu)
        .xml("menu/bar", "menu", r#"<item android:id="@+id/list" android:title="Show"/><item android:id="@+id/map" android:title="Show"/>
            <item android:id="@+id/find" android:title="Find" android:showAsAction="always" android:actionViewClass="android.widget.SearchView"/>"#)
        .activity(
            "Icon",
            r#"<Toolbar android:id="@+id/top" style="@style/Bar"/><Toolbar android:id="@+id/plain"/>"#,
            &(icon("top", "Described") + &icon("plain", "Bare")),
            "",
        )
        .code(&(click_listener("Described", &work("icon")) + &click_listener("Bare", &work("bareIcon"))))
        .activity("Swipe", &drawer("", item), "", &handler("legal", &work("swipedDrawer")))
        .activity(
            "Burger",
            &drawer(r#"<Button android:text="Menu" android:onClick="open"/>"#, item),
            "",
            &(handler("open", &open) + &handler("legal", &work("tappedDrawer"))),
        )
        .activity(
            "Bottom",
            r#"<com.google.android.material.bottomnavigation.BottomNavigationView android:id="@+id/bottom" app:menu="@menu/bottom"/>
            <com.google.android.material.tabs.TabLayout android:id="@+id/tabs"/>"#,
            &[
                find("bottom"),
                listen(&format!("{bottom};->setOnItemSelectedListener"), &selected, "Section"),
                find("tabs"),
                listen(&format!("{tabs};->addOnTabSelectedListener"), &tab_selected, "Tabs"),
            ]
            .concat(),
            "",
        )
        .xml("menu/bottom", "menu", r#"<item android:id="@+id/feed" android:title="Feed"/><item android:id="@+id/me" android:title="Me"/>"#)
        .code(&listener(
            "Section",
            &selected,
            "onNavigationItemSelected(Landroid/view/MenuItem;)Z",
            &format!("{chosen}{}return v0", work_if("v0", "@id/me", "bottom")),
        ))
        .code(&listener("Tabs", &tab_selected, &format!("onTabSelected({tabs}$Tab;)V"), &work("tab")))
}

fn with_rows(app: App) -> App {
    let dialog = format!(
        "new-instance v0, {BUILDER}\ninvoke-direct {{v0, p0}}, {BUILDER}-><init>(Landroid/content/Context;)V\n{}const v2, @array/sizes\n\
         invoke-virtual {{v0, v2, v1}}, {BUILDER}->setItems(I{PICK}){BUILDER}\ninvoke-virtual {{v0}}, {BUILDER}->show()Landroid/app/AlertDialog;",
        make("Pick"),
    );
    let [clicked, selected] =
        ["Click", "Selected"].map(|it| format!("Landroid/widget/AdapterView$OnItem{it}Listener;"));
    let arguments = format!("(Landroid/widget/AdapterView;{VIEW}IJ)V");
    let changed = "Landroid/widget/NumberPicker$OnValueChangeListener;";
    let checked = "Landroid/widget/RadioGroup$OnCheckedChangeListener;";
    let views = r#"<Button android:text="Size" android:onClick="size"/><ListView android:id="@+id/names"/>
        <NumberPicker/><NumberPicker android:id="@+id/count"/>
        <Spinner android:id="@+id/unit"/><androidx.recyclerview.widget.RecyclerView android:id="@+id/cards"/>
        <RadioGroup android:id="@+id/speed"><RadioButton android:id="@+id/slow" android:text="Slow"/>
        <RadioButton android:id="@+id/fast" android:text="Fast"/></RadioGroup>"#;
    let listeners = [
        find("names") + &listen("Landroid/widget/ListView;->setOnItemClickListener", &clicked, "Name"),
        find("unit") + &listen("Landroid/widget/Spinner;->setOnItemSelectedListener", &selected, "Unit"),
        find("cards") + &listen("Landroidx/recyclerview/widget/RecyclerView;->setAdapter", ADAPTER, "Cards"),
        find("count") + &listen("Landroid/widget/NumberPicker;->setOnValueChangedListener", changed, "Count"),
        find("speed") + &listen("Landroid/widget/RadioGroup;->setOnCheckedChangeListener", checked, "Speed"),
    ];
    app.activity("Rows", views, &listeners.concat(), &handler("size", &dialog))
        .xml(
            "layout/row",
            "LinearLayout",
            r#"<CheckBox android:id="@+id/star"/><TextView android:id="@+id/caption"/>"#,
        )
        .code(&listener("Count", changed, "onValueChange(Landroid/widget/NumberPicker;II)V", &work("picker")))
        .code(&listener("Pick", PICK, ON_PICK, &work_if("p2", "2", "dialogRow")))
        .code(&listener("Name", &clicked, &format!("onItemClick{arguments}"), &work_if("p3", "1", "listRow")))
        .code(&listener(
            "Unit",
            &selected,
            &format!("onItemSelected{arguments}"),
            &work_if("p3", "2", "spinnerRow"),
        ))
        .code(&listener(
            "Speed",
            checked,
            "onCheckedChanged(Landroid/widget/RadioGroup;I)V",
            &work_if("p2", "@id/fast", "radio"),
        ))
        .code(
            &(class("Cards", ADAPTER, &rows(&on_click("RowTap")))
                + &class("Row", HOLDER, "")
                + &click_listener("RowTap", &work("card"))),
        )
}

fn with_screens(app: App) -> App {
    let adapter = "Landroidx/viewpager2/adapter/FragmentStateAdapter;";
    let pages = format!(
        "if-nez p1, :later\n{}return-object v1\n:later\n{}return-object v1",
        make("First"),
        make("Second")
    );
    let sheet = "Landroidx/fragment/app/DialogFragment;";
    let set_up = format!(
        "const v0, @layout/page\ninvoke-virtual {{p1, v0}}, Landroid/app/Dialog;->setContentView(I)V\n{}{}",
        find("next").replace("p0", "p1"),
        on_click("SheetTap"),
    );
    let show = format!(
        "{}invoke-virtual {{v1, v1, v1}}, {sheet}->show(Landroidx/fragment/app/FragmentManager;Ljava/lang/String;)V",
        make("Sheet")
    );
    let preferences = "Landroid/preference/Preference";
    let changed = format!("{preferences}$OnPreferenceChangeListener;");
    let watch = |key: &str, name: &str| {
        let find = format!(
            "invoke-virtual {{p0, v0}}, {ACTIVITY}->findPreference(Ljava/lang/CharSequence;){preferences};"
        );
        let listen = listen(&format!("{preferences};->setOnPreferenceChangeListener"), &changed, name);
        format!("const-string v0, \"{key}\"\n{find}\nmove-result-object v0\n{listen}")
    };
    let on_change = |name: &str, edited: &str| {
        let signature = format!("onPreferenceChange({preferences};Ljava/lang/Object;)Z");
        listener(name, &changed, &signature, &(work(edited) + "const v0, 1\nreturn v0"))
    };
    let help = watch("help", "Help").replace("Change", "Click");
    let on_tree_click = method(
        &format!("onPreferenceTreeClick({preferences};)Z"),
        &format!(
            "invoke-virtual {{p1}}, {preferences};->getKey()Ljava/lang/String;\nmove-result-object v0\nconst-string v1, \"help\"\n\
             invoke-virtual {{v0, v1}}, Ljava/lang/String;->equals(Ljava/lang/Object;)Z\nmove-result v0\n{}return v0",
            work_if("v0", "1", "consumed"),
        ),
    );
    let load = format!(
        "const v0, @xml/options\ninvoke-virtual {{p0, v0}}, {ACTIVITY}->addPreferencesFromResource(I)V\n"
    );
    let options = r#"<ListPreference android:key="size" android:title="Size" android:entries="@array/sizes"
        android:entryValues="@array/sizes" android:defaultValue="Small"/>
        <EditTextPreference android:key="port" android:title="Port" android:inputType="number"/>
        <Preference android:key="help" android:title="Help"/>"#;
    app.activity(
        "Pager",
        r#"<androidx.viewpager2.widget.ViewPager2 android:id="@+id/pager"/><Button android:text="More" android:onClick="more"/>"#,
        &(find("pager") + &listen("Landroidx/viewpager2/widget/ViewPager2;->setAdapter", adapter, "Pages")),
        &handler("more", &show),
    )
    .xml("layout/page", "FrameLayout", r#"<Button android:id="@+id/next" android:text="Next"/>"#)
    .code(&class("Pages", adapter, &method(&format!("createFragment(I){FRAGMENT}"), &pages)))
    .code(&(fragment("First", "") + &fragment("Second", &work("page"))))
    .code(&(class("Sheet", sheet, &method("setupDialog(Landroid/app/Dialog;I)V", &set_up)) + &click_listener("SheetTap", &work("sheet"))))
    .activity("Options", "", &[load, watch("size", "Size"), watch("port", "Port"), help].concat(), &on_tree_click)
    .code(&listener("Help", &changed.replace("Change", "Click"), &format!("onPreferenceClick({preferences};)Z"), "const v0, 1\nreturn v0"))
    .xml("xml/options", "PreferenceScreen", options)
    .code(&(on_change("Size", "listPreference") + &on_change("Port", "textPreference")))
}

fn with_forms(app: App) -> App {
    let to_form = intent_for("Form") + "const v3, 7\n";
    let (launcher, callback) = (
        "Landroidx/activity/result/ActivityResultLauncher;",
        "Landroidx/activity/result/ActivityResultCallback;",
    );
    let launch = format!(
        "{to_form}{}invoke-virtual {{p0, v3, v1}}, {ACTIVITY}->registerForActivityResult(Ljava/lang/Object;{callback}){launcher}\n\
         move-result-object v0\ninvoke-virtual {{v0, v2}}, {launcher}->launch(Ljava/lang/Object;)V",
        make("Returned"),
    );
    let code =
        "invoke-virtual {p1}, Landroidx/activity/result/ActivityResult;->getResultCode()I\nmove-result v0\n";
    let asker = [
        handler(
            "ask",
            &format!(
                "{to_form}invoke-virtual {{p0, v2, v3}}, {ACTIVITY}->startActivityForResult({INTENT}I)V"
            ),
        ),
        handler("launch", &launch),
        method(&format!("onActivityResult(II{INTENT})V"), &work_if("p2", "-1", "result")),
    ];
    let save = format!(
        "{}invoke-virtual {{v0}}, Landroid/widget/EditText;->getText()Landroid/text/Editable;\nconst v0, -1\n\
         invoke-virtual {{p0, v0}}, {ACTIVITY}->setResult(I)V\ninvoke-virtual {{p0}}, {ACTIVITY}->finish()V",
        find("age"),
    );
    let function = "Lkotlin/jvm/functions/Function1;";
    let back = format!(
        "{}invoke-static {{v1}}, Landroidx/activity/OnBackPressedDispatcherKt;->addCallback$default({function})V",
        make("Leave"),
    );
    let expand =
        find("extras") + "const v1, 0\ninvoke-virtual {v0, v1}, Landroid/view/View;->setVisibility(I)V";
    let guarded = format!(
        ":try\ninvoke-static {{}}, Ljava/lang/Thread;->interrupted()Z\nmove-result v0\n{}:end\n.catchall {{:try .. :end}} :caught\n\
         return-void\n:caught\n{}",
        work_if("v0", "1", "sometimes"),
        work("caught"),
    );
    let folded = r#"<Button android:text="Expand" android:onClick="expand"/><LinearLayout android:id="@+id/extras" android:visibility="gone">
        <Button android:text="Reset" android:onClick="reset"/></LinearLayout><Button style="@style/Go" android:onClick="first"/><Button style="@style/Go"/>"#;
    app.activity(
        "Asker",
        r#"<Button android:text="Ask" android:onClick="ask"/><Button android:text="Launch" android:onClick="launch"/>"#,
        &back,
        &asker.concat(),
    )
    .code(&listener("Returned", callback, "onActivityResult(Ljava/lang/Object;)V", &(code.to_owned() + &work_if("v0", "-1", "launched"))))
    .code(&listener("Leave", function, "invoke(Ljava/lang/Object;)Ljava/lang/Object;", &(work("back") + "return-object p1")))
    .activity(
        "Form",
        r#"<EditText android:id="@+id/age" android:inputType="number"/><Button android:text="Save" android:onClick="save"/>"#,
        "",
        &handler("save", &save),
    )
    .activity(
        "Folded",
        folded,
        "",
        &[handler("expand", &expand), handler("reset", &work("revealed")), handler("first", &guarded), handler("go", &work("styled"))].concat(),
    )
}

/// The methods of an adapter whose rows have the layout `row`. `bind` runs with the row's view in `v0`.
fn rows(bind: &str) -> String {
    let create = format!(
        "const v0, @layout/row\ninvoke-static {{p1, v0, p1}}, {VIEW}->inflate(Landroid/content/Context;ILandroid/view/ViewGroup;){VIEW}\n\
         move-result-object v0\nnew-instance v1, Lsample/tiny/Row;\ninvoke-direct {{v1, v0}}, {HOLDER}-><init>({VIEW})V\nreturn-object v1"
    );
    let bind = format!("iget-object v0, p1, {HOLDER}->itemView:{VIEW}\n{bind}");
    method(&format!("onCreateViewHolder(Landroid/view/ViewGroup;I){HOLDER}"), &create)
        + &method(&format!("onBindViewHolder({HOLDER}I)V"), &bind)
}

/// Widgets that are not there, or cannot be used, as their screen opens.
fn with_unready_widgets(app: App) -> App {
    let set = |id: &str, setter: &str, value: u8| {
        format!("{}const v1, {value}\ninvoke-virtual {{v0, v1}}, {VIEW}->{setter}V\n", find(id))
    };
    let terms = r#"<CheckBox android:text="Agree" android:onClick="agree"/>
        <Button android:id="@+id/send" android:text="Send" android:enabled="false" android:onClick="send"/>
        <Button android:id="@+id/spare" android:text="Spare" android:visibility="gone" android:onClick="send"/>
        <Toolbar android:id="@+id/top"/>"#;
    let hide_bar = set("top", "setVisibility(I)", 8)
        + &format!("invoke-virtual {{p0, v0}}, {ACTIVITY}->setActionBar(Landroid/widget/Toolbar;)V\n");
    let members = [
        handler("agree", &set("send", "setEnabled(Z)", 1)),
        handler("send", &work("enabled")),
        method("onNavigateUp()Z", &(work("hiddenArrow") + "const v0, 1\nreturn v0")),
    ];
    let start = |name: &str| {
        let start = format!("invoke-virtual {{p0, v2}}, {ACTIVITY}->startActivity({INTENT})V");
        intent_for(name) + &start
    };
    let todo = r#"<Button android:text="Feedback" android:onClick="write"/><Button android:text="Add" android:onClick="add"/>
        <androidx.recyclerview.widget.RecyclerView android:id="@+id/items"/>"#;
    let entry = r#"<EditText android:id="@+id/name"/><Button android:text="Keep" android:onClick="keep"/>"#;
    let keep = format!(
        "{}invoke-virtual {{v0}}, Landroid/widget/EditText;->getText()Landroid/text/Editable;\n\
         invoke-virtual {{p0}}, {ACTIVITY}->finish()V",
        find("name")
    );
    let app = app
        .activity("Terms", terms, &hide_bar, &members.concat())
        .activity(
            "Todo",
            todo,
            &(find("items")
                + &listen("Landroidx/recyclerview/widget/RecyclerView;->setAdapter", ADAPTER, "Items")),
            &(handler("write", &start("Form")) + &handler("add", &start("Entry"))),
        )
        .code(&class("Items", ADAPTER, &rows(&(on_click("ItemTap") + &work("boundRow")))))
        .code(&click_listener("ItemTap", &work("addedRow")))
        .activity("Entry", entry, "", &handler("keep", &keep));
    App(app.0.replacing(r#"".Entry" android:exported="true""#, r#"".Entry""#))
}

/// Dialogs whose builder's setters R8 has inlined.
fn with_inlined_setters(app: App) -> App {
    let (builder, fields) = (
        "Landroidx/appcompat/app/AlertDialog$Builder;",
        "Landroidx/appcompat/app/AlertController$AlertParams;",
    );
    let dialog = |title: &str| {
        let text = |field: &str, text: &str| {
            format!(
                "const-string v3, \"{text}\"\niput-object v3, v2, {fields}->{field}:Ljava/lang/CharSequence;\n"
            )
        };
        format!(
            "new-instance v0, {builder}\ninvoke-direct {{v0, p0}}, {builder}-><init>(Landroid/content/Context;)V\n\
             iget-object v2, v0, {builder}->P:{fields}\n{}{}{}iput-object v1, v2, {fields}->mNeutralButtonListener:{PICK}\n\
             invoke-virtual {{v0}}, {builder}->show()Landroidx/appcompat/app/AlertDialog;\n",
            text("mTitle", title),
            text("mNeutralButtonText", "Later"),
            make(title),
        )
    };
    let either = format!(
        "invoke-static {{}}, Ljava/lang/Thread;->interrupted()Z\nmove-result v0\nif-eqz v0, :other\n{}return-void\n:other\n{}",
        dialog("One"),
        dialog("Other"),
    );
    let views = r#"<Button android:text="Rate" android:onClick="rate"/><Button android:text="Either" android:onClick="either"/>"#;
    app.activity("Shrunk", views, "", &(handler("rate", &dialog("Rating")) + &handler("either", &either)))
        .code(&listener("Rating", PICK, ON_PICK, &work("inlined")))
        .code(&listener("One", PICK, ON_PICK, &work("oneOfTwo")))
        .code(&listener("Other", PICK, ON_PICK, ""))
}

fn app() -> App {
    let values = r#"<attr name="menu" format="reference"/><string name="go">Go</string>
        <string-array name="sizes"><item>Small</item><item>Medium</item><item>@string/large</item></string-array>
        <string name="large">Large</string>
        <style name="Side"><item name="android:layout_gravity">start</item></style>
        <style name="Bar"><item name="android:navigationContentDescription">Close</item></style>
        <style name="Action"><item name="android:onClick">go</item></style>
        <style name="Go" parent="Action"><item name="android:text">@string/go</item></style>"#;
    let filtered = |tag: &str, name: &str, filter: &str| {
        format!(
            r#"<{tag} android:name=".{name}" android:exported="true"><intent-filter>{filter}</intent-filter></{tag}>"#
        )
    };
    let action = |name: &str| format!(r#"<action android:name="android.{name}"/>"#);
    let link = action("intent.action.VIEW") + r#"<data android:scheme="tiny" android:host="item"/>"#;
    let update = "onUpdate(Landroid/content/Context;Landroid/appwidget/AppWidgetManager;[I)V";
    let receive = "onReceive(Landroid/content/Context;Landroid/content/Intent;)V";
    let source = Source::of_code("").replacing(
        "<application>",
        r#"<uses-sdk android:minSdkVersion="24" android:targetSdkVersion="33"/><application>"#,
    );
    let app = App(source)
        .xml("values/values", "resources", values)
        .component(&filtered("service", "Tile", &action("service.quicksettings.action.QS_TILE")))
        .code(&class(
            "Tile",
            "Landroid/service/quicksettings/TileService;",
            &method("onClick()V", &work("tile")),
        ))
        .component(&filtered("receiver", "Clock", &action("appwidget.action.APPWIDGET_UPDATE")))
        .code(&class("Clock", "Landroid/appwidget/AppWidgetProvider;", &method(update, &work("appWidget"))))
        .component(&filtered("receiver", "Battery", &action("intent.action.BATTERY_LOW")))
        .code(&class("Battery", "Landroid/content/BroadcastReceiver;", &method(receive, &work("battery"))))
        .component(&filtered("activity", "Link", &link))
        .code(&class("Link", ACTIVITY, &method("onBackPressed()V", &work("link"))));
    with_inlined_setters(with_unready_widgets(with_forms(with_screens(with_rows(with_bars(app))))))
}

/// Each method of `Work`, and the steps of its only scenario after the start of the activity.
const WAYS: &[(&str, &str)] = &[
    ("twin", r#"Choose the "Show" menu item (number 2 of its kind)"#),
    ("icon", r#"Tap the "Close" image button"#),
    ("bareIcon", "Tap image button 1 of plain"),
    ("swipedDrawer", r#"Open the drawer with a swipe from the start edge | Tap the "Legal" button"#),
    ("tappedDrawer", r#"Tap the "Menu" button | Tap the "Legal" button"#),
    ("bottom", r#"Tap the "Me" menu item"#),
    ("tab", "Tap text view 2 of tabs"),
    ("dialogRow", r#"Tap the "Size" button | Tap the "Large" text view in "AlertDialog""#),
    ("listRow", "Tap row 2 of names"),
    ("spinnerRow", "Tap the spinner with the id unit | Tap row 3 of ListView"),
    ("picker", "Swipe across the number picker (number 2 of its kind)"),
    ("radio", r#"Tap the "Slow" radio button | Tap the "Fast" radio button"#),
    ("card", "Tap the text view with the id caption"),
    (
        "page",
        r#"Swipe left on the view pager2 with the id pager in "First" | Tap the "Next" button in "Second""#,
    ),
    ("sheet", r#"Tap the "More" button | Tap the "Next" button in "Sheet""#),
    ("listPreference", r#"Tap the "Size" list preference | Tap the "Medium" text view in "Size""#),
    (
        "textPreference",
        r#"Tap the "Port" edit text preference | Type "42" into the edit text with the id edit in "Port" | Tap the button with the id button1 in "Port""#,
    ),
    (
        "result",
        r#"Tap the "Ask" button | Type "42" into the edit text with the id age | Tap the "Save" button"#,
    ),
    (
        "launched",
        r#"Tap the "Launch" button | Type "42" into the edit text with the id age | Tap the "Save" button"#,
    ),
    ("back", "Press the back key"),
    (
        "revealed",
        r#"Tap the "Expand" button, unless the "Reset" button can be used | Tap the "Reset" button"#,
    ),
    ("sometimes", r#"Tap the "Go" button"#),
    ("styled", r#"Tap the "Go" button (number 2 of its kind)"#),
    ("enabled", r#"Tap the "Agree" check box, unless the "Send" button can be used | Tap the "Send" button"#),
    (
        "boundRow",
        r#"Tap the "Add" button | Type "aeting" into the edit text with the id name | Tap the "Keep" button"#,
    ),
    (
        "addedRow",
        "Tap the \"Add\" button, unless the text view with the id caption can be used | \
         Type \"aeting\" into the edit text with the id name, unless the text view with the id caption can be used | \
         Tap the \"Keep\" button, unless the text view with the id caption can be used | \
         Tap the text view with the id caption",
    ),
    ("inlined", r#"Tap the "Rate" button | Tap the "Later" button in "Rating""#),
    ("oneOfTwo", r#"Tap the "Either" button | Tap the "Later" button in "One""#),
    ("consumed", r#"Tap the "Help" preference"#),
    ("tile", "Add the tile Tile to the quick settings, and tap it"),
    ("battery", "Send the broadcast BATTERY_LOW to Battery"),
    ("link", "Press the back key"),
];

const UNREACHED: &[(&str, &str)] = &[
    ("appWidget", "only a launcher"),
    ("caught", "only after an exception"),
    ("hiddenArrow", "the app hides its widget"),
];

fn builds() -> Option<(PathBuf, PathBuf)> {
    app().build(1).zip(app().build(2))
}

/// The steps of each scenario in a text that covers a method of `Work`, after the start of the activity.
fn ways(text: &str, method: &str) -> Vec<String> {
    let step = Regex::new(r"(?m)^  \d+\. (.*?)\.( \w+ appears\.)?$").unwrap();
    let window = Regex::new(r" on [A-Z]\w+").unwrap();
    let covers =
        |scenario: &&str| scenario.starts_with("Scenario ") && scenario.contains(&format!("->{method}()"));
    let steps = |scenario| {
        let steps = step.captures_iter(scenario).map(|step| window.replace(&step[1], "").into_owned());
        steps.filter(|step| !step.starts_with("Start ")).collect::<Vec<_>>().join(" | ")
    };
    text.split("\n\n").filter(covers).map(steps).collect()
}

#[test]
fn each_idiom_gets_the_steps_that_a_user_takes() {
    let Some((old, new)) = builds() else { return };
    let text = aeting(&[&"scenarios", &old, &new]).text();
    let wrong: Vec<_> = WAYS
        .iter()
        .filter(|(method, way)| ways(&text, method) != [*way])
        .map(|it| (it, ways(&text, it.0)))
        .collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
    for (method, reason) in UNREACHED {
        let (_, rest) =
            text.split_once(&format!("Not reached: Lsample/tiny/Work;->{method}()V\n")).expect(method);
        assert!(rest.lines().next().unwrap().contains(reason), "{rest}");
    }
}

#[test]
fn each_scenario_gives_one_test_that_claims_only_what_is_sure_to_run() {
    let Some((old, new)) = builds() else { return };
    let folder = tempfile::tempdir().unwrap();
    aeting(&[&"generate", &"--old", &old, &"--new", &new, &"--out", &folder.path()]).text();
    let read = |path: PathBuf| fs::read_to_string(path).unwrap_or_default();
    let tests: Vec<_> = fs::read_dir(folder.path()).unwrap().map(|file| read(file.unwrap().path())).collect();
    for (method, statements) in [
        ("twin", &["twin.map.menu_click()", r#"    covers = ("Lsample/tiny/Work;->twin()V",)"#][..]),
        ("sometimes", &[r#"may_cover = ("Lsample/tiny/Work;->sometimes()V",)"#]),
        ("oneOfTwo", &[r#"may_cover = ("Lsample/tiny/Work;->oneOfTwo()V",)"#]),
        ("consumed", &[r#"may_cover = ("Lsample/tiny/Work;->consumed()V",)"#]),
        ("inlined", &[r#"    covers = ("Lsample/tiny/Work;->inlined()V",)"#]),
        (
            "addedRow",
            &[
                "(id=\"caption\").is_ready():\n            self.device.sample.tiny.todo.add.click()",
                "\n            self.device.sample.tiny.entry.keep.click()",
                "\n        self.device.sample.tiny.todo.caption.click()",
            ],
        ),
        ("page", &[r#"pager_first.pager.swipe("left")"#, "pager_second.next.click()"]),
        ("swipedDrawer", &[r#"swipe.drawer.open_drawer("start")"#]),
        ("result", &["asker.ask.click()", r#"form.age.set_text("42")"#]),
        ("revealed", &[r#"if not self.device.widget(text="Reset").is_ready():"#]),
        ("battery", &["self.device.require_root()"]),
        ("link", &[r#"data="tiny://item""#]),
    ] {
        let own: Vec<_> = tests.iter().filter(|test| test.contains(&format!("->{method}()"))).collect();
        assert!(own.len() == 1 && statements.iter().all(|it| own[0].contains(it)), "{method}: {own:#?}");
    }
    for (page, line) in [
        ("twin", r#"map = Widget(id="map", text="Show", instance=1)"#),
        ("rows", r#"Widget(within="names", instance=1)"#),
        ("pager", r#"screen = "sample.tiny.Pager#Second""#),
        ("link", r#"launch_app(action="android.intent.action.VIEW", data="tiny://item")"#),
    ] {
        let text = read(folder.path().join(format!("pages/{page}_page.py")));
        assert!(text.contains(line), "{line} is not in {text}");
    }
}

#[test]
fn each_screen_that_an_edit_outside_the_code_touches_gets_a_scenario() {
    let edited = (app().0)
        .replacing(r#"android:onClick="save""#, r#"android:onClick="store""#)
        .replacing(">Large<", ">Huge<")
        .replacing(r#""Feed""#, r#""News""#)
        .replacing(r#"android:name=".Icon""#, r#"android:name=".Icon" android:screenOrientation="portrait""#);
    let (Some(old), Some(new)) = (app().build(1), App(edited).build(1)) else { return };
    let scenarios = aeting(&[&"scenarios", &old, &new, &"--format=json"]).json();
    let line = |it: &serde_json::Value| {
        format!("{}: {}", it["name"].as_str().unwrap(), it["shows"][0].as_str().unwrap())
    };
    let mut lines: Vec<_> = crate::items(&scenarios).iter().map(line).collect();
    lines.sort();
    let expected = [
        "Start Bottom: menu/bottom",
        "Start Form: layout/form",
        "Start Icon: manifest/Icon",
        "Start Options: string/large",
        r#"Tap the "Save" button on Form: layout/form"#,
        r#"Tap the "Size" button on Rows: string/large"#,
    ];
    assert_eq!(lines, expected);
}

#[test]
fn a_resource_is_compared_as_the_devices_of_both_builds_see_it() {
    let build = |level: u32, text: &str| {
        let sdk = format!(r#"<uses-sdk android:minSdkVersion="{level}"/><application>"#);
        App(Source::of_code("").replacing("<application>", &sdk))
            .activity("Main", r#"<TextView android:paddingStart="4dp"/>"#, "", "")
            .xml("values/values", "resources", &format!(r#"<string name="note">{text}</string>"#))
            .xml("values-v31/values", "resources", r#"<string name="note">Latest</string>"#)
            .build(1)
    };
    let Some((old, new)) = build(14, "Old").zip(build(21, "New")) else { return };
    assert!(assembler::entries(&old).iter().any(|(name, _)| name.contains("layout-v17")));
    let changes = aeting(&[&"changes", &old, &new, &"--format=json"]).json();
    assert_eq!(crate::strings(&changes["unanalysed"]["resources"]), ["string/note"]);
}

/// An app as R8 leaves it. `a` is `Fragment` and `b` its manager, `c` is `ViewDataBinding`, `d` and `e` are a binding and
/// its implementation, `f` and `g` are the pages of the adapter `h`, and `i` is a listener.
fn renamed_app() -> App {
    let (object, table, list) =
        ("Ljava/lang/Object;", "Landroid/util/SparseIntArray;", "Ljava/util/ArrayList;");
    let own = |name: &str| format!("Lsample/tiny/{name};");
    let [a, c, d, e, h] = ["a", "c", "d", "e", "h"].map(own);
    let create = format!("u(Landroid/view/LayoutInflater;Landroid/view/ViewGroup;){VIEW}");
    let fragment = format!(
        ".implements Landroid/content/ComponentCallbacks;\n.implements Landroid/view/View$OnCreateContextMenuListener;\n\
         .field public c:Z\n{}{}",
        method(&create, "return-object p2"),
        method("z()V", ""),
    );
    let resume = format!(
        "invoke-virtual {{p1}}, {a}->z()V\niget-boolean v0, p1, {a}->c:Z\nif-nez v0, :called\n\
         const-string v0, \" did not call through to super.onResume()\"\nthrow v0\n:called"
    );
    let inflate = format!("b(ILandroid/view/LayoutInflater;){c}");
    let binding = format!(
        ".field public final l:{VIEW}\n{}",
        method(&format!("static {inflate}"), "const v0, 0\nreturn-object v0")
    );
    let places = format!(
        "new-instance v0, {table}\nconst v1, @id/other\nconst v2, 1\ninvoke-virtual {{v0, v1, v2}}, {table}->put(II)V\n\
         const v1, @id/next\nconst v2, 2\ninvoke-virtual {{v0, v1, v2}}, {table}->put(II)V\nsput-object v0, {e}->t:{table}"
    );
    let bind = format!(
        "sget-object v0, {e}->t:{table}\nconst v1, 3\nnew-array v1, v1, [{object}\nconst v2, 2\naget-object v2, v1, v2\n\
         new-instance v0, {e}\ninvoke-direct {{v0, v2}}, {d}-><init>({VIEW})V\nreturn-object v0"
    );
    let bound = format!(".field public final x:{VIEW}\n")
        + &method(&format!("constructor <init>({VIEW})V"), &format!("iput-object p1, p0, {d}->x:{VIEW}"));
    let show = format!(
        "const v0, @layout/page\ninvoke-static {{v0, p1}}, {c}->{inflate}\nmove-result-object v2\niget-object v0, v2, {d}->x:{VIEW}\n\
         {}iget-object v0, v2, {c}->l:{VIEW}\nreturn-object v0",
        on_click("i"),
    );
    let page = |name| format!("{}invoke-virtual {{v2, v1}}, {list}->add({object})Z\n", make(name));
    let pages = format!(
        "new-instance v2, {list}\n{}{}{}{}iput-object v2, v1, {h}->k:{list}\n\
         invoke-virtual {{v0, v1}}, Landroidx/viewpager2/widget/ViewPager2;->setAdapter({object})V",
        page("f"),
        page("g"),
        find("pager"),
        make("h"),
    );
    let classes = [
        class("a", object, &fragment),
        class("b", object, &method(&format!("r({a})V"), &resume)),
        class("c", object, &binding),
        class("d", &c, &bound),
        class(
            "e",
            &d,
            &(format!(".field static t:{table}\n") + &method("static constructor <clinit>()V", &places)),
        ),
        class("DataBinderMapperImpl", object, &method(&format!("b({VIEW}I){c}"), &bind)),
        class("f", &a, &method(&create, &show)),
        class("g", &a, &method("z()V", &work("page"))),
        class("h", object, &format!(".field k:{list}\n")),
        click_listener("i", &work("card")),
    ];
    let buttons = r#"<Button android:id="@+id/other" android:text="Other"/><Button android:id="@+id/next" android:text="Next"/>"#;
    App(Source::of_code(&classes.concat()))
        .activity("Main", r#"<androidx.viewpager2.widget.ViewPager2 android:id="@+id/pager"/>"#, &pages, "")
        .xml("layout/page", "LinearLayout", buttons)
}

#[test]
fn fragments_and_bindings_are_recognised_in_a_build_that_has_no_mapping() {
    let Some((old, new)) = renamed_app().build(1).zip(renamed_app().build(2)) else { return };
    let text = aeting(&[&"scenarios", &old, &new]).text();
    assert_eq!(ways(&text, "card"), [r#"Tap the "Next" button in "f""#], "{text}");
    assert_eq!(ways(&text, "page"), [r#"Swipe left on the view pager2 with the id pager in "f""#], "{text}");
}
