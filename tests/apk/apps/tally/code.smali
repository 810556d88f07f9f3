.class public Lsample/tally/Main;
.super Landroid/app/Activity;
.field public static version:I
.method protected onCreate(Landroid/os/Bundle;)V
    .locals 1
    invoke-super {p0, p1}, Landroid/app/Activity;->onCreate(Landroid/os/Bundle;)V
    const v0, @layout/main
    invoke-virtual {p0, v0}, Landroid/app/Activity;->setContentView(I)V
    return-void
.end method
.method public pick(Landroid/view/View;)V
    .locals 2
    new-instance v0, Landroid/content/Intent;
    const-class v1, Lsample/tally/Pick;
    invoke-direct {v0, p0, v1}, Landroid/content/Intent;-><init>(Landroid/content/Context;Ljava/lang/Class;)V
    const/4 v1, 1
    invoke-virtual {p0, v0, v1}, Landroid/app/Activity;->startActivityForResult(Landroid/content/Intent;I)V
    return-void
.end method
.method protected onActivityResult(IILandroid/content/Intent;)V
    .locals 1
    const v0, VERSION
    sput v0, Lsample/tally/Main;->version:I
    return-void
.end method
.method public sync(Landroid/view/View;)V
    .locals 2
    new-instance v0, Landroid/content/Intent;
    const-class v1, Lsample/tally/Sync;
    invoke-direct {v0, p0, v1}, Landroid/content/Intent;-><init>(Landroid/content/Context;Ljava/lang/Class;)V
    invoke-virtual {p0, v0}, Landroid/content/Context;->startService(Landroid/content/Intent;)Landroid/content/ComponentName;
    return-void
.end method
# Only running the code shows that the button is never so narrow.
.method public reward(Landroid/view/View;)V
    .locals 1
    invoke-virtual {p1}, Landroid/view/View;->getWidth()I
    move-result v0
    if-nez v0, :wide
    invoke-static {}, Lsample/tally/Main;->bonus()V
    :wide
    return-void
.end method
.method private static bonus()V
    .locals 1
    const v0, VERSION
    sput v0, Lsample/tally/Main;->version:I
    return-void
.end method
.method public divide(Landroid/view/View;)V
    .locals 2
    const v0, VERSION
    sput v0, Lsample/tally/Main;->version:I
    invoke-virtual {p1}, Landroid/view/View;->getLeft()I
    move-result v1
    div-int/2addr v0, v1
    sput v0, Lsample/tally/Main;->version:I
    return-void
.end method

.class public Lsample/tally/Pick;
.super Landroid/app/Activity;
.method protected onCreate(Landroid/os/Bundle;)V
    .locals 1
    invoke-super {p0, p1}, Landroid/app/Activity;->onCreate(Landroid/os/Bundle;)V
    const v0, @layout/pick
    invoke-virtual {p0, v0}, Landroid/app/Activity;->setContentView(I)V
    return-void
.end method
.method public done(Landroid/view/View;)V
    .locals 1
    const v0, VERSION
    sput v0, Lsample/tally/Main;->version:I
    const/4 v0, -1
    invoke-virtual {p0, v0}, Landroid/app/Activity;->setResult(I)V
    invoke-virtual {p0}, Landroid/app/Activity;->finish()V
    return-void
.end method

.class public Lsample/tally/Sync;
.super Landroid/app/Service;
.method public onStartCommand(Landroid/content/Intent;II)I
    .locals 1
    const v0, VERSION
    sput v0, Lsample/tally/Main;->version:I
    const/4 v0, 2
    return v0
.end method

.class public Lsample/tally/Ping;
.super Landroid/content/BroadcastReceiver;
.method public onReceive(Landroid/content/Context;Landroid/content/Intent;)V
    .locals 1
    const v0, VERSION
    sput v0, Lsample/tally/Main;->version:I
    return-void
.end method
