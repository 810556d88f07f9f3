# The tests add the class Work, whose methods are the ones that change.
.class public Lsample/notes/Main;
.super Landroid/app/Activity;
.implements Landroid/view/View$OnClickListener;
.field shared:Landroid/content/Intent;
.method protected onCreate(Landroid/os/Bundle;)V
    .locals 2
    const v0, @layout/main
    invoke-virtual {p0, v0}, Lsample/notes/Main;->setContentView(I)V
    const v0, @id/edit
    invoke-virtual {p0, v0}, Lsample/notes/Main;->findViewById(I)Landroid/view/View;
    move-result-object v0
    invoke-virtual {v0, p0}, Landroid/view/View;->setOnClickListener(Landroid/view/View$OnClickListener;)V
    const v0, @id/view
    invoke-virtual {p0, v0}, Lsample/notes/Main;->findViewById(I)Landroid/view/View;
    move-result-object v0
    invoke-virtual {v0, p0}, Landroid/view/View;->setOnClickListener(Landroid/view/View$OnClickListener;)V
    const v0, @id/more
    invoke-virtual {p0, v0}, Lsample/notes/Main;->findViewById(I)Landroid/view/View;
    move-result-object v0
    invoke-virtual {v0, p0}, Landroid/view/View;->setOnClickListener(Landroid/view/View$OnClickListener;)V
    invoke-virtual {p0}, Lsample/notes/Main;->getCurrentFocus()Landroid/view/View;
    move-result-object v0
    new-instance v1, Lsample/notes/BarBinding;
    invoke-direct {v1, v0}, Lsample/notes/BarBinding;-><init>(Landroid/view/View;)V
    iget-object v0, v1, Lsample/notes/BarBinding;->question:Landroid/view/View;
    new-instance v1, Lsample/notes/Main$$ExternalSyntheticLambda0;
    invoke-direct {v1, p0}, Lsample/notes/Main$$ExternalSyntheticLambda0;-><init>(Lsample/notes/Main;)V
    invoke-virtual {v0, v1}, Landroid/view/View;->setOnClickListener(Landroid/view/View$OnClickListener;)V
    new-instance v0, Landroid/content/Intent;
    invoke-direct {v0}, Landroid/content/Intent;-><init>()V
    iput-object v0, p0, Lsample/notes/Main;->shared:Landroid/content/Intent;
    return-void
.end method
.method public about(Landroid/view/View;)V
    .locals 1
    const-class v0, Lsample/notes/About;
    invoke-static {p0, v0}, Lsample/notes/Ways;->open(Landroid/content/Context;Ljava/lang/Class;)V
    return-void
.end method
.method public onClick(Landroid/view/View;)V
    .locals 3
    invoke-virtual {p1}, Landroid/view/View;->getId()I
    move-result v0
    const v1, @id/edit
    if-ne v0, v1, :not_edit
    const-string v0, "Edit"
    invoke-direct {p0, v0}, Lsample/notes/Main;->byName(Ljava/lang/String;)V
    return-void
    :not_edit
    const v1, @id/view
    if-ne v0, v1, :not_view
    const-string v0, "note://open/1"
    invoke-static {v0}, Landroid/net/Uri;->parse(Ljava/lang/String;)Landroid/net/Uri;
    move-result-object v0
    new-instance v1, Landroid/content/Intent;
    const-string v2, "android.intent.action.VIEW"
    invoke-direct {v1, v2, v0}, Landroid/content/Intent;-><init>(Ljava/lang/String;Landroid/net/Uri;)V
    invoke-virtual {p0, v1}, Lsample/notes/Main;->startActivity(Landroid/content/Intent;)V
    return-void
    :not_view
    new-instance v0, Lsample/notes/Relay;
    invoke-direct {v0, p0}, Lsample/notes/Relay;-><init>(Lsample/notes/Main;)V
    new-instance v1, Ljava/lang/Thread;
    invoke-direct {v1, v0}, Ljava/lang/Thread;-><init>(Ljava/lang/Runnable;)V
    invoke-virtual {v1}, Ljava/lang/Thread;->start()V
    return-void
.end method
.method private byName(Ljava/lang/String;)V
    .locals 2
    new-instance v0, Ljava/lang/StringBuilder;
    const-string v1, "sample.notes."
    invoke-direct {v0, v1}, Ljava/lang/StringBuilder;-><init>(Ljava/lang/String;)V
    invoke-virtual {v0, p1}, Ljava/lang/StringBuilder;->append(Ljava/lang/String;)Ljava/lang/StringBuilder;
    invoke-virtual {v0}, Ljava/lang/StringBuilder;->toString()Ljava/lang/String;
    move-result-object v1
    iget-object v0, p0, Lsample/notes/Main;->shared:Landroid/content/Intent;
    invoke-virtual {v0, p0, v1}, Landroid/content/Intent;->setClassName(Landroid/content/Context;Ljava/lang/String;)Landroid/content/Intent;
    invoke-virtual {p0, v0}, Lsample/notes/Main;->startActivity(Landroid/content/Intent;)V
    return-void
.end method
.method synthetic lambda$onCreate$0()V
    .locals 1
    const-string v0, "Help"
    invoke-direct {p0, v0}, Lsample/notes/Main;->byName(Ljava/lang/String;)V
    return-void
.end method
.method public onCreateOptionsMenu(Landroid/view/Menu;)Z
    .locals 2
    invoke-virtual {p0}, Lsample/notes/Main;->getMenuInflater()Landroid/view/MenuInflater;
    move-result-object v0
    const v1, @menu/main
    invoke-virtual {v0, v1, p1}, Landroid/view/MenuInflater;->inflate(ILandroid/view/Menu;)V
    const/4 v0, 0x1
    return v0
.end method
.method public onOptionsItemSelected(Landroid/view/MenuItem;)Z
    .locals 3
    invoke-interface {p1}, Landroid/view/MenuItem;->getItemId()I
    move-result v0
    const v1, @id/options
    if-ne v0, v1, :not_options
    const-class v1, Lsample/notes/Options;
    invoke-static {p0, v1}, Lsample/notes/Ways;->open(Landroid/content/Context;Ljava/lang/Class;)V
    :not_options
    const v1, @id/wipe
    if-ne v0, v1, :not_wipe
    invoke-static {}, Lsample/notes/Work;->wiped()V
    const/4 v1, 0x0
    invoke-virtual {v1, v1}, Landroid/app/admin/DevicePolicyManager;->wipeData(I)V
    :not_wipe
    const v1, @id/delete
    if-ne v0, v1, :done
    new-instance v0, Landroid/app/AlertDialog$Builder;
    invoke-direct {v0, p0}, Landroid/app/AlertDialog$Builder;-><init>(Landroid/content/Context;)V
    const-string v1, "Sure?"
    invoke-virtual {v0, v1}, Landroid/app/AlertDialog$Builder;->setTitle(Ljava/lang/CharSequence;)Landroid/app/AlertDialog$Builder;
    const-string v1, "Yes"
    new-instance v2, Lsample/notes/Main$1;
    invoke-direct {v2, p0}, Lsample/notes/Main$1;-><init>(Lsample/notes/Main;)V
    invoke-virtual {v0, v1, v2}, Landroid/app/AlertDialog$Builder;->setPositiveButton(Ljava/lang/CharSequence;Landroid/content/DialogInterface$OnClickListener;)Landroid/app/AlertDialog$Builder;
    invoke-virtual {v0}, Landroid/app/AlertDialog$Builder;->show()Landroid/app/AlertDialog;
    :done
    const/4 v0, 0x1
    return v0
.end method
.method public onLowMemory()V
    .locals 0
    invoke-static {}, Lsample/notes/Work;->lowMemory()V
    return-void
.end method
.method public unused()V
    .locals 0
    invoke-static {}, Lsample/notes/Work;->dead()V
    return-void
.end method

.class public Lsample/notes/BarBinding;
.super Ljava/lang/Object;
.field final question:Landroid/view/View;
.method public constructor <init>(Landroid/view/View;)V
    .locals 1
    invoke-direct {p0}, Ljava/lang/Object;-><init>()V
    const v0, @id/help
    invoke-static {p1, v0}, Landroidx/viewbinding/ViewBindings;->findChildViewById(Landroid/view/View;I)Landroid/view/View;
    move-result-object v0
    iput-object v0, p0, Lsample/notes/BarBinding;->question:Landroid/view/View;
    return-void
.end method

.class public Lsample/notes/Main$$ExternalSyntheticLambda0;
.super Ljava/lang/Object;
.implements Landroid/view/View$OnClickListener;
.field final held:Lsample/notes/Main;
.method public constructor <init>(Lsample/notes/Main;)V
    .locals 0
    invoke-direct {p0}, Ljava/lang/Object;-><init>()V
    iput-object p1, p0, Lsample/notes/Main$$ExternalSyntheticLambda0;->held:Lsample/notes/Main;
    return-void
.end method
.method public onClick(Landroid/view/View;)V
    .locals 0
    iget-object p0, p0, Lsample/notes/Main$$ExternalSyntheticLambda0;->held:Lsample/notes/Main;
    invoke-virtual {p0}, Lsample/notes/Main;->lambda$onCreate$0()V
    return-void
.end method

.class public Lsample/notes/Main$1;
.super Ljava/lang/Object;
.implements Landroid/content/DialogInterface$OnClickListener;
.field final held:Lsample/notes/Main;
.method public constructor <init>(Lsample/notes/Main;)V
    .locals 0
    invoke-direct {p0}, Ljava/lang/Object;-><init>()V
    iput-object p1, p0, Lsample/notes/Main$1;->held:Lsample/notes/Main;
    return-void
.end method
.method public onClick(Landroid/content/DialogInterface;I)V
    .locals 1
    invoke-static {}, Lsample/notes/Work;->deleted()V
    iget-object p0, p0, Lsample/notes/Main$1;->held:Lsample/notes/Main;
    const-class v0, Lsample/notes/Trash;
    invoke-static {p0, v0}, Lsample/notes/Ways;->open(Landroid/content/Context;Ljava/lang/Class;)V
    return-void
.end method

.class public Lsample/notes/Relay;
.super Ljava/lang/Object;
.implements Ljava/lang/Runnable;
.implements Landroid/os/Handler$Callback;
.field final held:Lsample/notes/Main;
.method public constructor <init>(Lsample/notes/Main;)V
    .locals 0
    invoke-direct {p0}, Ljava/lang/Object;-><init>()V
    iput-object p1, p0, Lsample/notes/Relay;->held:Lsample/notes/Main;
    return-void
.end method
.method public run()V
    .locals 2
    new-instance v0, Landroid/os/Handler;
    invoke-direct {v0, p0}, Landroid/os/Handler;-><init>(Landroid/os/Handler$Callback;)V
    const/4 v1, 0x2
    invoke-virtual {v0, v1}, Landroid/os/Handler;->sendEmptyMessage(I)Z
    return-void
.end method
.method public handleMessage(Landroid/os/Message;)Z
    .locals 2
    iget-object p0, p0, Lsample/notes/Relay;->held:Lsample/notes/Main;
    iget v0, p1, Landroid/os/Message;->what:I
    const/4 v1, 0x2
    if-ne v0, v1, :other
    const-class v0, Lsample/notes/Modern;
    invoke-static {p0, v0}, Lsample/notes/Ways;->open(Landroid/content/Context;Ljava/lang/Class;)V
    return v1
    :other
    const-class v0, Lsample/notes/Secret;
    invoke-static {p0, v0}, Lsample/notes/Ways;->open(Landroid/content/Context;Ljava/lang/Class;)V
    return v1
.end method

.class public Lsample/notes/Ways;
.super Ljava/lang/Object;
.method static open(Landroid/content/Context;Ljava/lang/Class;)V
    .locals 1
    new-instance v0, Landroid/content/Intent;
    invoke-direct {v0, p0, p1}, Landroid/content/Intent;-><init>(Landroid/content/Context;Ljava/lang/Class;)V
    invoke-virtual {p0, v0}, Landroid/content/Context;->startActivity(Landroid/content/Intent;)V
    return-void
.end method

.class public Lsample/notes/About;
.super Landroid/app/Activity;
.method protected onCreate(Landroid/os/Bundle;)V
    .locals 1
    const v0, @layout/about
    invoke-virtual {p0, v0}, Lsample/notes/About;->setContentView(I)V
    invoke-static {}, Lsample/notes/Work;->about()V
    return-void
.end method
.method public leave(Landroid/view/View;)V
    .locals 0
    invoke-static {}, Lsample/notes/Work;->saved()V
    invoke-virtual {p0}, Lsample/notes/About;->finish()V
    return-void
.end method

.class public Lsample/notes/Edit;
.super Landroid/app/Activity;
.method protected onCreate(Landroid/os/Bundle;)V
    .locals 2
    sget v0, Landroid/os/Build$VERSION;->SDK_INT:I
    const/16 v1, 0x1a
    if-lt v0, v1, :old
    invoke-static {}, Lsample/notes/Work;->modern()V
    return-void
    :old
    invoke-static {}, Lsample/notes/Work;->legacy()V
    return-void
.end method

.class public Lsample/notes/Help;
.super Landroid/app/Activity;
.method protected onCreate(Landroid/os/Bundle;)V
    .locals 3
    invoke-virtual {p0}, Lsample/notes/Help;->getFragmentManager()Landroid/app/FragmentManager;
    move-result-object v0
    invoke-virtual {v0}, Landroid/app/FragmentManager;->beginTransaction()Landroid/app/FragmentTransaction;
    move-result-object v0
    const v1, 0x1020002
    new-instance v2, Lsample/notes/Last;
    invoke-direct {v2}, Lsample/notes/Last;-><init>()V
    invoke-virtual {v0, v1, v2}, Landroid/app/FragmentTransaction;->replace(ILandroid/app/Fragment;)Landroid/app/FragmentTransaction;
    return-void
.end method

.class public Lsample/notes/Options;
.super Landroid/preference/PreferenceActivity;
.method protected onCreate(Landroid/os/Bundle;)V
    .locals 1
    const v0, @xml/options
    invoke-virtual {p0, v0}, Lsample/notes/Options;->addPreferencesFromResource(I)V
    return-void
.end method

.class public Lsample/notes/Trash;
.super Landroid/app/Activity;
.method protected onCreate(Landroid/os/Bundle;)V
    .locals 4
    invoke-virtual {p0}, Lsample/notes/Trash;->getContentResolver()Landroid/content/ContentResolver;
    move-result-object v0
    const-string v1, "content://sample.notes.store/trash"
    invoke-static {v1}, Landroid/net/Uri;->parse(Ljava/lang/String;)Landroid/net/Uri;
    move-result-object v1
    const/4 v2, 0x0
    invoke-virtual {v0, v1, v2, v2}, Landroid/content/ContentResolver;->delete(Landroid/net/Uri;Ljava/lang/String;[Ljava/lang/String;)I
    return-void
.end method

.class public Lsample/notes/Tour;
.super Landroid/app/Activity;
.method protected onCreate(Landroid/os/Bundle;)V
    .locals 1
    const v0, @layout/tour
    invoke-virtual {p0, v0}, Lsample/notes/Tour;->setContentView(I)V
    return-void
.end method

.class public Lsample/notes/First;
.super Landroidx/fragment/app/Fragment;
.implements Landroid/view/View$OnClickListener;
.method public onCreateView(Landroid/view/LayoutInflater;Landroid/view/ViewGroup;Landroid/os/Bundle;)Landroid/view/View;
    .locals 1
    const v0, @layout/next
    invoke-virtual {p1, v0, p2}, Landroid/view/LayoutInflater;->inflate(ILandroid/view/ViewGroup;)Landroid/view/View;
    move-result-object v0
    invoke-virtual {v0, p0}, Landroid/view/View;->setOnClickListener(Landroid/view/View$OnClickListener;)V
    return-object v0
.end method
.method public onClick(Landroid/view/View;)V
    .locals 2
    invoke-static {p1}, Landroidx/navigation/Navigation;->findNavController(Landroid/view/View;)Landroidx/navigation/NavController;
    move-result-object v0
    const v1, @id/onward
    invoke-virtual {v0, v1}, Landroidx/navigation/NavController;->navigate(I)V
    return-void
.end method

.class public Lsample/notes/Last;
.super Landroid/app/Fragment;

.class public Lsample/notes/Modern;
.super Landroid/app/Activity;
.method protected onCreate(Landroid/os/Bundle;)V
    .locals 1
    new-instance v0, Lsample/notes/Modern$1;
    invoke-direct {v0, p0}, Lsample/notes/Modern$1;-><init>(Landroid/app/Activity;)V
    invoke-static {p0}, Landroidx/activity/compose/ComponentActivityKt;->setContent(Landroid/app/Activity;)V
    invoke-static {v0, p1, p1}, Landroidx/compose/material/ButtonKt;->Button(Lkotlin/jvm/functions/Function0;Landroidx/compose/ui/Modifier;Landroidx/compose/runtime/Composer;)V
    return-void
.end method

.class public Lsample/notes/Modern$1;
.super Ljava/lang/Object;
.implements Lkotlin/jvm/functions/Function0;
.field final held:Landroid/app/Activity;
.method public constructor <init>(Landroid/app/Activity;)V
    .locals 0
    invoke-direct {p0}, Ljava/lang/Object;-><init>()V
    iput-object p1, p0, Lsample/notes/Modern$1;->held:Landroid/app/Activity;
    return-void
.end method
.method public invoke()Ljava/lang/Object;
    .locals 1
    invoke-static {}, Lsample/notes/Work;->composed()V
    iget-object p0, p0, Lsample/notes/Modern$1;->held:Landroid/app/Activity;
    const-class v0, Lsample/notes/Tour;
    invoke-static {p0, v0}, Lsample/notes/Ways;->open(Landroid/content/Context;Ljava/lang/Class;)V
    return-object p0
.end method

.class public Lsample/notes/Viewer;
.super Landroid/app/Activity;
.method protected onCreate(Landroid/os/Bundle;)V
    .locals 1
    invoke-virtual {p0}, Lsample/notes/Viewer;->getCallingPackage()Ljava/lang/String;
    move-result-object v0
    invoke-static {v0}, Ljava/lang/Class;->forName(Ljava/lang/String;)Ljava/lang/Class;
    move-result-object v0
    invoke-virtual {v0}, Ljava/lang/Class;->newInstance()Ljava/lang/Object;
    invoke-static {p0, v0}, Lsample/notes/Ways;->open(Landroid/content/Context;Ljava/lang/Class;)V
    return-void
.end method

.class public Lsample/notes/Orphan;
.super Landroid/app/Activity;
.method protected onCreate(Landroid/os/Bundle;)V
    .locals 0
    invoke-static {}, Lsample/notes/Work;->orphan()V
    return-void
.end method

.class public Lsample/notes/Secret;
.super Landroid/app/Activity;
.method protected onCreate(Landroid/os/Bundle;)V
    .locals 0
    invoke-static {}, Lsample/notes/Work;->secret()V
    return-void
.end method

.class public Lsample/notes/Retired;
.super Landroid/app/Activity;
.method protected onCreate(Landroid/os/Bundle;)V
    .locals 0
    invoke-static {}, Lsample/notes/Work;->retired()V
    return-void
.end method

.class public Lsample/notes/Sync;
.super Landroid/app/IntentService;
.method protected onHandleIntent(Landroid/content/Intent;)V
    .locals 2
    invoke-virtual {p1}, Landroid/content/Intent;->getAction()Ljava/lang/String;
    move-result-object v0
    const-string v1, "sample.notes.NOW"
    invoke-virtual {v1, v0}, Ljava/lang/String;->equals(Ljava/lang/Object;)Z
    move-result v1
    if-eqz v1, :done
    invoke-static {}, Lsample/notes/Work;->synced()V
    :done
    return-void
.end method

.class public Lsample/notes/Backup;
.super Landroid/app/Service;
.method public onCreate()V
    .locals 0
    invoke-static {}, Lsample/notes/Work;->backedUp()V
    return-void
.end method

.class public Lsample/notes/Events;
.super Landroid/content/BroadcastReceiver;
.method public onReceive(Landroid/content/Context;Landroid/content/Intent;)V
    .locals 2
    invoke-virtual {p2}, Landroid/content/Intent;->getAction()Ljava/lang/String;
    move-result-object v0
    const-string v1, "sample.notes.REFRESH"
    invoke-virtual {v1, v0}, Ljava/lang/String;->equals(Ljava/lang/Object;)Z
    move-result v1
    if-eqz v1, :not_refresh
    invoke-static {}, Lsample/notes/Work;->refreshed()V
    :not_refresh
    const-string v1, "android.net.wifi.WIFI_STATE_CHANGED"
    invoke-virtual {v1, v0}, Ljava/lang/String;->equals(Ljava/lang/Object;)Z
    move-result v1
    if-eqz v1, :not_wifi
    invoke-static {}, Lsample/notes/Work;->wifi()V
    :not_wifi
    const-string v1, "android.intent.action.BOOT_COMPLETED"
    invoke-virtual {v1, v0}, Ljava/lang/String;->equals(Ljava/lang/Object;)Z
    move-result v1
    if-eqz v1, :done
    invoke-static {}, Lsample/notes/Work;->booted()V
    :done
    return-void
.end method

.class public Lsample/notes/Store;
.super Landroid/content/ContentProvider;
.method public delete(Landroid/net/Uri;Ljava/lang/String;[Ljava/lang/String;)I
    .locals 1
    invoke-static {}, Lsample/notes/Work;->emptied()V
    const/4 v0, 0x0
    return v0
.end method
