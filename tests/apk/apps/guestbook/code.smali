.class public Lsample/guestbook/Main;
.super Landroid/app/Activity;
.implements Landroid/view/View$OnClickListener;
.field public static version:I
.field column:Landroid/widget/LinearLayout;
.field name:Landroid/widget/EditText;
.method public onCreate(Landroid/os/Bundle;)V
    .locals 0
    invoke-super {p0, p1}, Landroid/app/Activity;->onCreate(Landroid/os/Bundle;)V
    invoke-virtual {p0}, Lsample/guestbook/Main;->home()V
    return-void
.end method
.method public add(Landroid/view/View;)V
    .locals 1
    iget-object v0, p0, Lsample/guestbook/Main;->column:Landroid/widget/LinearLayout;
    invoke-virtual {v0, p1}, Landroid/view/ViewGroup;->addView(Landroid/view/View;)V
    return-void
.end method
.method public page(Ljava/lang/String;)V
    .locals 2
    new-instance v0, Landroid/widget/LinearLayout;
    invoke-direct {v0, p0}, Landroid/widget/LinearLayout;-><init>(Landroid/content/Context;)V
    const/4 v1, 1
    invoke-virtual {v0, v1}, Landroid/widget/LinearLayout;->setOrientation(I)V
    iput-object v0, p0, Lsample/guestbook/Main;->column:Landroid/widget/LinearLayout;
    invoke-virtual {p0, v0}, Landroid/app/Activity;->setContentView(Landroid/view/View;)V
    new-instance v0, Landroid/widget/TextView;
    invoke-direct {v0, p0}, Landroid/widget/TextView;-><init>(Landroid/content/Context;)V
    invoke-virtual {v0, p1}, Landroid/widget/TextView;->setText(Ljava/lang/CharSequence;)V
    invoke-virtual {p0, v0}, Lsample/guestbook/Main;->add(Landroid/view/View;)V
    return-void
.end method
.method public button(Ljava/lang/String;Ljava/lang/String;)V
    .locals 1
    new-instance v0, Landroid/widget/Button;
    invoke-direct {v0, p0}, Landroid/widget/Button;-><init>(Landroid/content/Context;)V
    invoke-virtual {v0, p1}, Landroid/widget/TextView;->setText(Ljava/lang/CharSequence;)V
    invoke-virtual {v0, p2}, Landroid/view/View;->setTag(Ljava/lang/Object;)V
    invoke-virtual {v0, p0}, Landroid/view/View;->setOnClickListener(Landroid/view/View$OnClickListener;)V
    invoke-virtual {p0, v0}, Lsample/guestbook/Main;->add(Landroid/view/View;)V
    return-void
.end method
.method public onClick(Landroid/view/View;)V
    .locals 3
    invoke-virtual {p1}, Landroid/view/View;->getTag()Ljava/lang/Object;
    move-result-object v0
    check-cast v0, Ljava/lang/String;
    const-class v1, Lsample/guestbook/Main;
    const/4 v2, 0
    invoke-virtual {v1, v0, v2}, Ljava/lang/Class;->getMethod(Ljava/lang/String;[Ljava/lang/Class;)Ljava/lang/reflect/Method;
    move-result-object v0
    invoke-virtual {v0, p0, v2}, Ljava/lang/reflect/Method;->invoke(Ljava/lang/Object;[Ljava/lang/Object;)Ljava/lang/Object;
    return-void
.end method
# The last name that was saved is a button here, even in a new process.
.method public home()V
    .locals 3
    const-string v0, "Guests"
    invoke-virtual {p0, v0}, Lsample/guestbook/Main;->page(Ljava/lang/String;)V
    const-string v0, "Write"
    const-string v1, "form"
    invoke-virtual {p0, v0, v1}, Lsample/guestbook/Main;->button(Ljava/lang/String;Ljava/lang/String;)V
    const-string v0, "Shut the book"
    const-string v1, "lock"
    invoke-virtual {p0, v0, v1}, Lsample/guestbook/Main;->button(Ljava/lang/String;Ljava/lang/String;)V
    const/4 v0, 0
    invoke-virtual {p0, v0}, Landroid/app/Activity;->getPreferences(I)Landroid/content/SharedPreferences;
    move-result-object v0
    const-string v1, "guest"
    const/4 v2, 0
    invoke-interface {v0, v1, v2}, Landroid/content/SharedPreferences;->getString(Ljava/lang/String;Ljava/lang/String;)Ljava/lang/String;
    move-result-object v0
    if-eqz v0, :empty
    const-string v1, "greet"
    invoke-virtual {p0, v0, v1}, Lsample/guestbook/Main;->button(Ljava/lang/String;Ljava/lang/String;)V
    :empty
    return-void
.end method
.method public form()V
    .locals 2
    const-string v0, "Your name"
    invoke-virtual {p0, v0}, Lsample/guestbook/Main;->page(Ljava/lang/String;)V
    new-instance v0, Landroid/widget/EditText;
    invoke-direct {v0, p0}, Landroid/widget/EditText;-><init>(Landroid/content/Context;)V
    iput-object v0, p0, Lsample/guestbook/Main;->name:Landroid/widget/EditText;
    invoke-virtual {p0, v0}, Lsample/guestbook/Main;->add(Landroid/view/View;)V
    const-string v0, "Save"
    const-string v1, "save"
    invoke-virtual {p0, v0, v1}, Lsample/guestbook/Main;->button(Ljava/lang/String;Ljava/lang/String;)V
    return-void
.end method
.method public save()V
    .locals 3
    iget-object v2, p0, Lsample/guestbook/Main;->name:Landroid/widget/EditText;
    invoke-virtual {v2}, Landroid/widget/TextView;->getText()Ljava/lang/CharSequence;
    move-result-object v2
    invoke-interface {v2}, Ljava/lang/CharSequence;->toString()Ljava/lang/String;
    move-result-object v2
    invoke-virtual {v2}, Ljava/lang/String;->isEmpty()Z
    move-result v0
    if-nez v0, :empty
    const/4 v0, 0
    invoke-virtual {p0, v0}, Landroid/app/Activity;->getPreferences(I)Landroid/content/SharedPreferences;
    move-result-object v0
    invoke-interface {v0}, Landroid/content/SharedPreferences;->edit()Landroid/content/SharedPreferences$Editor;
    move-result-object v0
    const-string v1, "guest"
    invoke-interface {v0, v1, v2}, Landroid/content/SharedPreferences$Editor;->putString(Ljava/lang/String;Ljava/lang/String;)Landroid/content/SharedPreferences$Editor;
    invoke-interface {v0}, Landroid/content/SharedPreferences$Editor;->commit()Z
    invoke-virtual {p0}, Lsample/guestbook/Main;->home()V
    :empty
    return-void
.end method
.method public greet()V
    .locals 1
    const v0, VERSION
    sput v0, Lsample/guestbook/Main;->version:I
    return-void
.end method
.method public lock()V
    .locals 1
    const v0, VERSION
    sput v0, Lsample/guestbook/Main;->version:I
    const-string v0, "device_policy"
    invoke-virtual {p0, v0}, Landroid/content/Context;->getSystemService(Ljava/lang/String;)Ljava/lang/Object;
    move-result-object v0
    check-cast v0, Landroid/app/admin/DevicePolicyManager;
    invoke-virtual {v0}, Landroid/app/admin/DevicePolicyManager;->lockNow()V
    return-void
.end method
