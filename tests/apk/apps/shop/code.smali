# An app with Compose, in the shapes that its compiler and R8 emit: the lambdas of each arity are merged into one class,
# and a number tells them apart. The library is cut down to its declarations and to the strings by which it is known.

.class public Lsample/shop/Main;
.super Landroid/app/Activity;
.method public onCreate(Landroid/os/Bundle;)V
    .locals 10
    const/4 v9, 0
    new-instance v1, Lsample/shop/Content;
    const/4 v0, 0
    invoke-direct {v1, v0, v9, v9}, Lsample/shop/Content;-><init>(ILjava/lang/Object;Ljava/lang/Object;)V
    new-instance v2, Landroidx/compose/runtime/internal/ComposableLambdaImpl;
    invoke-direct {v2, v0, v1}, Landroidx/compose/runtime/internal/ComposableLambdaImpl;-><init>(ILjava/lang/Object;)V
    invoke-static {p0, v2}, Landroidx/compose/material3/ComponentsKt;->setContent(Landroid/app/Activity;Lkotlin/jvm/functions/Function2;)V
    return-void
.end method

.class public Lsample/shop/Screens;
.super Ljava/lang/Object;
.method public static app(Ljava/lang/Object;Landroidx/compose/runtime/Composer;I)V
    .locals 10
    const/4 v9, 0
    const/4 v0, 1
    invoke-static {v9, v0}, Landroidx/compose/material3/ComponentsKt;->setTestTagsAsResourceId(Ljava/lang/Object;Z)V
    const-string v1, "home"
    const-string v2, "cart"
    filled-new-array {v1, v2}, [Ljava/lang/Object;
    move-result-object v1
    invoke-static {v1}, Ljava/util/Arrays;->asList([Ljava/lang/Object;)Ljava/util/List;
    move-result-object v1
    invoke-interface {v1}, Ljava/util/List;->iterator()Ljava/util/Iterator;
    move-result-object v5
    :next_tab
    invoke-interface {v5}, Ljava/util/Iterator;->hasNext()Z
    move-result v0
    if-eqz v0, :host
    invoke-interface {v5}, Ljava/util/Iterator;->next()Ljava/lang/Object;
    move-result-object v4
    new-instance v1, Lsample/shop/Content;
    const/4 v0, 1
    invoke-direct {v1, v0, v4, v9}, Lsample/shop/Content;-><init>(ILjava/lang/Object;Ljava/lang/Object;)V
    new-instance v3, Landroidx/compose/runtime/internal/ComposableLambdaImpl;
    invoke-direct {v3, v0, v1}, Landroidx/compose/runtime/internal/ComposableLambdaImpl;-><init>(ILjava/lang/Object;)V
    new-instance v2, Lsample/shop/Click;
    const/4 v0, 0
    invoke-direct {v2, v0, p0, v4}, Lsample/shop/Click;-><init>(ILjava/lang/Object;Ljava/lang/Object;)V
    invoke-static {v2, v9, v3, p1, v9}, Landroidx/compose/material3/ComponentsKt;->Button(Lkotlin/jvm/functions/Function0;Landroidx/compose/ui/Modifier;Lkotlin/jvm/functions/Function2;Landroidx/compose/runtime/Composer;I)V
    goto :next_tab
    :host
    new-instance v2, Lsample/shop/Graph;
    const/4 v0, 0
    invoke-direct {v2, v0, p0, v9}, Lsample/shop/Graph;-><init>(ILjava/lang/Object;Ljava/lang/Object;)V
    const-string v1, "home"
    invoke-static {p0, v1, v2, p1, v9}, Landroidx/compose/material3/ComponentsKt;->NavHost(Landroidx/navigation/NavController;Ljava/lang/String;Lkotlin/jvm/functions/Function1;Landroidx/compose/runtime/Composer;I)V
    return-void
.end method
.method public static home(Ljava/lang/Object;Landroidx/compose/runtime/Composer;I)V
    .locals 10
    const/4 v9, 0
    const-string v1, "Welcome"
    invoke-static {v1, v9, p1, v9}, Landroidx/compose/material3/ComponentsKt;->Text(Ljava/lang/String;Landroidx/compose/ui/text/TextStyle;Landroidx/compose/runtime/Composer;I)V
    const-string v4, "item/7"
    new-instance v2, Lsample/shop/Click;
    const/4 v0, 0
    invoke-direct {v2, v0, p0, v4}, Lsample/shop/Click;-><init>(ILjava/lang/Object;Ljava/lang/Object;)V
    invoke-static {v9, v2}, Landroidx/compose/material3/ComponentsKt;->clickable(Landroidx/compose/ui/Modifier;Lkotlin/jvm/functions/Function0;)Landroidx/compose/ui/Modifier;
    move-result-object v2
    invoke-static {p1, v2}, Landroidx/compose/material3/ComponentsKt;->materializeModifier(Landroidx/compose/runtime/Composer;Landroidx/compose/ui/Modifier;)Landroidx/compose/ui/Modifier;
    const v1, @string/offer
    invoke-static {v1, p1}, Landroidx/compose/material3/ComponentsKt;->stringResource(ILandroidx/compose/runtime/Composer;)Ljava/lang/String;
    move-result-object v1
    invoke-static {v1, v9, p1, v9}, Landroidx/compose/material3/ComponentsKt;->Text(Ljava/lang/String;Landroidx/compose/ui/text/TextStyle;Landroidx/compose/runtime/Composer;I)V
    const/4 v0, 1
    invoke-virtual {p1, v0}, Landroidx/compose/runtime/Composer;->end(Z)V
    const-string v1, "filter"
    invoke-static {v9, v1}, Landroidx/compose/material3/ComponentsKt;->testTag(Landroidx/compose/ui/Modifier;Ljava/lang/String;)Landroidx/compose/ui/Modifier;
    move-result-object v5
    const-string v4, "Filter"
    new-instance v1, Lsample/shop/Content;
    const/4 v0, 1
    invoke-direct {v1, v0, v4, v9}, Lsample/shop/Content;-><init>(ILjava/lang/Object;Ljava/lang/Object;)V
    new-instance v3, Landroidx/compose/runtime/internal/ComposableLambdaImpl;
    invoke-direct {v3, v0, v1}, Landroidx/compose/runtime/internal/ComposableLambdaImpl;-><init>(ILjava/lang/Object;)V
    new-instance v2, Lsample/shop/Click;
    const/4 v0, 4
    invoke-direct {v2, v0, v9, v9}, Lsample/shop/Click;-><init>(ILjava/lang/Object;Ljava/lang/Object;)V
    invoke-static {v2, v5, v3, p1, v9}, Landroidx/compose/material3/ComponentsKt;->Button(Lkotlin/jvm/functions/Function0;Landroidx/compose/ui/Modifier;Lkotlin/jvm/functions/Function2;Landroidx/compose/runtime/Composer;I)V
    return-void
.end method
.method public static cart(Ljava/lang/Object;Landroidx/compose/runtime/Composer;I)V
    .locals 10
    const/4 v9, 0
    invoke-static {v9}, Ljava/lang/Integer;->valueOf(I)Ljava/lang/Integer;
    move-result-object v6
    invoke-static {v6}, Landroidx/compose/material3/ComponentsKt;->mutableStateOf(Ljava/lang/Object;)Landroidx/compose/runtime/MutableState;
    move-result-object v6
    const/4 v5, 1
    const-string v4, "Check out"
    new-instance v1, Lsample/shop/Content;
    const/4 v0, 1
    invoke-direct {v1, v0, v4, v9}, Lsample/shop/Content;-><init>(ILjava/lang/Object;Ljava/lang/Object;)V
    new-instance v3, Landroidx/compose/runtime/internal/ComposableLambdaImpl;
    invoke-direct {v3, v0, v1}, Landroidx/compose/runtime/internal/ComposableLambdaImpl;-><init>(ILjava/lang/Object;)V
    new-instance v2, Lsample/shop/Click;
    const/4 v0, 2
    invoke-direct {v2, v0, v6, v5}, Lsample/shop/Click;-><init>(ILjava/lang/Object;Ljava/lang/Object;)V
    invoke-static {v2, v9, v3, p1, v9}, Landroidx/compose/material3/ComponentsKt;->Button(Lkotlin/jvm/functions/Function0;Landroidx/compose/ui/Modifier;Lkotlin/jvm/functions/Function2;Landroidx/compose/runtime/Composer;I)V
    invoke-interface {v6}, Landroidx/compose/runtime/MutableState;->getValue()Ljava/lang/Object;
    move-result-object v0
    invoke-virtual {v0}, Ljava/lang/Boolean;->booleanValue()Z
    move-result v0
    if-eqz v0, :closed
    new-instance v1, Lsample/shop/Content;
    const/4 v0, 5
    invoke-direct {v1, v0, v6, v9}, Lsample/shop/Content;-><init>(ILjava/lang/Object;Ljava/lang/Object;)V
    new-instance v3, Landroidx/compose/runtime/internal/ComposableLambdaImpl;
    invoke-direct {v3, v0, v1}, Landroidx/compose/runtime/internal/ComposableLambdaImpl;-><init>(ILjava/lang/Object;)V
    new-instance v2, Lsample/shop/Click;
    const/4 v0, 2
    invoke-direct {v2, v0, v6, v9}, Lsample/shop/Click;-><init>(ILjava/lang/Object;Ljava/lang/Object;)V
    invoke-static {v2, v3, p1, v9}, Landroidx/compose/material3/ComponentsKt;->AlertDialog(Lkotlin/jvm/functions/Function0;Lkotlin/jvm/functions/Function2;Landroidx/compose/runtime/Composer;I)V
    :closed
    return-void
.end method
.method public static item(Ljava/lang/Object;Landroidx/compose/runtime/Composer;I)V
    .locals 10
    const/4 v9, 0
    invoke-static {v9}, Ljava/lang/Integer;->valueOf(I)Ljava/lang/Integer;
    move-result-object v6
    invoke-static {v6}, Landroidx/compose/material3/ComponentsKt;->mutableStateOf(Ljava/lang/Object;)Landroidx/compose/runtime/MutableState;
    move-result-object v6
    const-string v4, "Facts"
    new-instance v1, Lsample/shop/Content;
    const/4 v0, 1
    invoke-direct {v1, v0, v4, v9}, Lsample/shop/Content;-><init>(ILjava/lang/Object;Ljava/lang/Object;)V
    new-instance v3, Landroidx/compose/runtime/internal/ComposableLambdaImpl;
    invoke-direct {v3, v0, v1}, Landroidx/compose/runtime/internal/ComposableLambdaImpl;-><init>(ILjava/lang/Object;)V
    new-instance v2, Lsample/shop/Click;
    const/4 v0, 2
    invoke-direct {v2, v0, v6, v9}, Lsample/shop/Click;-><init>(ILjava/lang/Object;Ljava/lang/Object;)V
    invoke-static {v2, v9, v3, p1, v9}, Landroidx/compose/material3/ComponentsKt;->Button(Lkotlin/jvm/functions/Function0;Landroidx/compose/ui/Modifier;Lkotlin/jvm/functions/Function2;Landroidx/compose/runtime/Composer;I)V
    const/4 v5, 1
    const-string v4, "Reviews"
    new-instance v1, Lsample/shop/Content;
    const/4 v0, 1
    invoke-direct {v1, v0, v4, v9}, Lsample/shop/Content;-><init>(ILjava/lang/Object;Ljava/lang/Object;)V
    new-instance v3, Landroidx/compose/runtime/internal/ComposableLambdaImpl;
    invoke-direct {v3, v0, v1}, Landroidx/compose/runtime/internal/ComposableLambdaImpl;-><init>(ILjava/lang/Object;)V
    new-instance v2, Lsample/shop/Click;
    const/4 v0, 2
    invoke-direct {v2, v0, v6, v5}, Lsample/shop/Click;-><init>(ILjava/lang/Object;Ljava/lang/Object;)V
    invoke-static {v2, v9, v3, p1, v9}, Landroidx/compose/material3/ComponentsKt;->Button(Lkotlin/jvm/functions/Function0;Landroidx/compose/ui/Modifier;Lkotlin/jvm/functions/Function2;Landroidx/compose/runtime/Composer;I)V
    invoke-interface {v6}, Landroidx/compose/runtime/MutableState;->getValue()Ljava/lang/Object;
    move-result-object v0
    invoke-virtual {v0}, Ljava/lang/Number;->intValue()I
    move-result v0
    if-nez v0, :reviews
    const-string v4, "Done"
    new-instance v1, Lsample/shop/Content;
    const/4 v0, 1
    invoke-direct {v1, v0, v4, v9}, Lsample/shop/Content;-><init>(ILjava/lang/Object;Ljava/lang/Object;)V
    new-instance v3, Landroidx/compose/runtime/internal/ComposableLambdaImpl;
    invoke-direct {v3, v0, v1}, Landroidx/compose/runtime/internal/ComposableLambdaImpl;-><init>(ILjava/lang/Object;)V
    new-instance v2, Lsample/shop/Click;
    const/4 v0, 1
    invoke-direct {v2, v0, p0, v9}, Lsample/shop/Click;-><init>(ILjava/lang/Object;Ljava/lang/Object;)V
    invoke-static {v2, v9, v3, p1, v9}, Landroidx/compose/material3/ComponentsKt;->Button(Lkotlin/jvm/functions/Function0;Landroidx/compose/ui/Modifier;Lkotlin/jvm/functions/Function2;Landroidx/compose/runtime/Composer;I)V
    return-void
    :reviews
    invoke-static {}, Lsample/shop/Work;->listReviews()V
    const-string v4, "Refresh"
    new-instance v1, Lsample/shop/Content;
    const/4 v0, 1
    invoke-direct {v1, v0, v4, v9}, Lsample/shop/Content;-><init>(ILjava/lang/Object;Ljava/lang/Object;)V
    new-instance v3, Landroidx/compose/runtime/internal/ComposableLambdaImpl;
    invoke-direct {v3, v0, v1}, Landroidx/compose/runtime/internal/ComposableLambdaImpl;-><init>(ILjava/lang/Object;)V
    new-instance v2, Lsample/shop/Click;
    const/4 v0, 5
    invoke-direct {v2, v0, v9, v9}, Lsample/shop/Click;-><init>(ILjava/lang/Object;Ljava/lang/Object;)V
    invoke-static {v2, v9, v3, p1, v9}, Landroidx/compose/material3/ComponentsKt;->Button(Lkotlin/jvm/functions/Function0;Landroidx/compose/ui/Modifier;Lkotlin/jvm/functions/Function2;Landroidx/compose/runtime/Composer;I)V
    return-void
.end method

.class public final Lsample/shop/Content;
.super Ljava/lang/Object;
.implements Lkotlin/jvm/functions/Function2;
.field final synthetic id:I
.field final synthetic first:Ljava/lang/Object;
.field final synthetic second:Ljava/lang/Object;
.method public constructor <init>(ILjava/lang/Object;Ljava/lang/Object;)V
    .locals 0
    invoke-direct {p0}, Ljava/lang/Object;-><init>()V
    iput p1, p0, Lsample/shop/Content;->id:I
    iput-object p2, p0, Lsample/shop/Content;->first:Ljava/lang/Object;
    iput-object p3, p0, Lsample/shop/Content;->second:Ljava/lang/Object;
    return-void
.end method
.method public invoke(Ljava/lang/Object;Ljava/lang/Object;)Ljava/lang/Object;
    .locals 10
    const/4 v9, 0
    iget v0, p0, Lsample/shop/Content;->id:I
    iget-object v7, p0, Lsample/shop/Content;->first:Ljava/lang/Object;
    iget-object v8, p0, Lsample/shop/Content;->second:Ljava/lang/Object;
    packed-switch v0, :cases
    return-object v9
    :app
    invoke-static {v7, p1, v9}, Lsample/shop/Screens;->app(Ljava/lang/Object;Landroidx/compose/runtime/Composer;I)V
    return-object v9
    :label
    move-object v1, v7
    invoke-static {v1, v9, p1, v9}, Landroidx/compose/material3/ComponentsKt;->Text(Ljava/lang/String;Landroidx/compose/ui/text/TextStyle;Landroidx/compose/runtime/Composer;I)V
    return-object v9
    :home
    invoke-static {v7, p1, v9}, Lsample/shop/Screens;->home(Ljava/lang/Object;Landroidx/compose/runtime/Composer;I)V
    return-object v9
    :cart
    invoke-static {v7, p1, v9}, Lsample/shop/Screens;->cart(Ljava/lang/Object;Landroidx/compose/runtime/Composer;I)V
    return-object v9
    :item
    invoke-static {v7, p1, v9}, Lsample/shop/Screens;->item(Ljava/lang/Object;Landroidx/compose/runtime/Composer;I)V
    return-object v9
    :dialog
    const-string v1, "Pay now?"
    invoke-static {v1, v9, p1, v9}, Landroidx/compose/material3/ComponentsKt;->Text(Ljava/lang/String;Landroidx/compose/ui/text/TextStyle;Landroidx/compose/runtime/Composer;I)V
    const-string v4, "Pay"
    new-instance v1, Lsample/shop/Content;
    const/4 v0, 1
    invoke-direct {v1, v0, v4, v9}, Lsample/shop/Content;-><init>(ILjava/lang/Object;Ljava/lang/Object;)V
    new-instance v3, Landroidx/compose/runtime/internal/ComposableLambdaImpl;
    invoke-direct {v3, v0, v1}, Landroidx/compose/runtime/internal/ComposableLambdaImpl;-><init>(ILjava/lang/Object;)V
    new-instance v2, Lsample/shop/Click;
    const/4 v0, 3
    invoke-direct {v2, v0, v7, v9}, Lsample/shop/Click;-><init>(ILjava/lang/Object;Ljava/lang/Object;)V
    invoke-static {v2, v9, v3, p1, v9}, Landroidx/compose/material3/ComponentsKt;->Button(Lkotlin/jvm/functions/Function0;Landroidx/compose/ui/Modifier;Lkotlin/jvm/functions/Function2;Landroidx/compose/runtime/Composer;I)V
    return-object v9
    :cases
    .packed-switch 0
        :app
        :label
        :home
        :cart
        :item
        :dialog
    .end packed-switch
.end method

.class public final Lsample/shop/Click;
.super Ljava/lang/Object;
.implements Lkotlin/jvm/functions/Function0;
.field final synthetic id:I
.field final synthetic first:Ljava/lang/Object;
.field final synthetic second:Ljava/lang/Object;
.method public constructor <init>(ILjava/lang/Object;Ljava/lang/Object;)V
    .locals 0
    invoke-direct {p0}, Ljava/lang/Object;-><init>()V
    iput p1, p0, Lsample/shop/Click;->id:I
    iput-object p2, p0, Lsample/shop/Click;->first:Ljava/lang/Object;
    iput-object p3, p0, Lsample/shop/Click;->second:Ljava/lang/Object;
    return-void
.end method
.method public invoke()Ljava/lang/Object;
    .locals 10
    const/4 v9, 0
    iget v0, p0, Lsample/shop/Click;->id:I
    iget-object v7, p0, Lsample/shop/Click;->first:Ljava/lang/Object;
    iget-object v8, p0, Lsample/shop/Click;->second:Ljava/lang/Object;
    packed-switch v0, :cases
    return-object v9
    :navigate
    invoke-virtual {v7, v8}, Landroidx/navigation/NavController;->navigate(Ljava/lang/String;)V
    return-object v9
    :pop
    invoke-virtual {v7}, Landroidx/navigation/NavController;->popBackStack()Z
    return-object v9
    :assign
    invoke-interface {v7, v8}, Landroidx/compose/runtime/MutableState;->setValue(Ljava/lang/Object;)V
    return-object v9
    :pay
    invoke-static {}, Lsample/shop/Work;->pay()V
    invoke-interface {v7, v8}, Landroidx/compose/runtime/MutableState;->setValue(Ljava/lang/Object;)V
    return-object v9
    :filter
    invoke-static {}, Lsample/shop/Work;->filter()V
    return-object v9
    :refresh
    invoke-static {}, Lsample/shop/Work;->refresh()V
    return-object v9
    :cases
    .packed-switch 0
        :navigate
        :pop
        :assign
        :pay
        :filter
        :refresh
    .end packed-switch
.end method

.class public final Lsample/shop/Graph;
.super Ljava/lang/Object;
.implements Lkotlin/jvm/functions/Function1;
.field final synthetic id:I
.field final synthetic first:Ljava/lang/Object;
.field final synthetic second:Ljava/lang/Object;
.method public constructor <init>(ILjava/lang/Object;Ljava/lang/Object;)V
    .locals 0
    invoke-direct {p0}, Ljava/lang/Object;-><init>()V
    iput p1, p0, Lsample/shop/Graph;->id:I
    iput-object p2, p0, Lsample/shop/Graph;->first:Ljava/lang/Object;
    iput-object p3, p0, Lsample/shop/Graph;->second:Ljava/lang/Object;
    return-void
.end method
.method public invoke(Ljava/lang/Object;)Ljava/lang/Object;
    .locals 10
    const/4 v9, 0
    iget v0, p0, Lsample/shop/Graph;->id:I
    iget-object v7, p0, Lsample/shop/Graph;->first:Ljava/lang/Object;
    iget-object v8, p0, Lsample/shop/Graph;->second:Ljava/lang/Object;
    packed-switch v0, :cases
    return-object v9
    :destinations
    new-instance v1, Lsample/shop/Content;
    const/4 v0, 3
    invoke-direct {v1, v0, v7, v9}, Lsample/shop/Content;-><init>(ILjava/lang/Object;Ljava/lang/Object;)V
    new-instance v2, Landroidx/compose/runtime/internal/ComposableLambdaImpl;
    invoke-direct {v2, v0, v1}, Landroidx/compose/runtime/internal/ComposableLambdaImpl;-><init>(ILjava/lang/Object;)V
    const-string v1, "cart"
    invoke-static {p1, v1, v2}, Landroidx/navigation/compose/NavGraphBuilderKt;->composable(Landroidx/navigation/NavGraphBuilder;Ljava/lang/String;Lkotlin/jvm/functions/Function2;)V
    new-instance v1, Lsample/shop/Content;
    const/4 v0, 2
    invoke-direct {v1, v0, v7, v9}, Lsample/shop/Content;-><init>(ILjava/lang/Object;Ljava/lang/Object;)V
    new-instance v2, Landroidx/compose/runtime/internal/ComposableLambdaImpl;
    invoke-direct {v2, v0, v1}, Landroidx/compose/runtime/internal/ComposableLambdaImpl;-><init>(ILjava/lang/Object;)V
    const-string v1, "home"
    invoke-static {p1, v1, v2}, Landroidx/navigation/compose/NavGraphBuilderKt;->composable(Landroidx/navigation/NavGraphBuilder;Ljava/lang/String;Lkotlin/jvm/functions/Function2;)V
    new-instance v1, Lsample/shop/Content;
    const/4 v0, 4
    invoke-direct {v1, v0, v7, v9}, Lsample/shop/Content;-><init>(ILjava/lang/Object;Ljava/lang/Object;)V
    new-instance v2, Landroidx/compose/runtime/internal/ComposableLambdaImpl;
    invoke-direct {v2, v0, v1}, Landroidx/compose/runtime/internal/ComposableLambdaImpl;-><init>(ILjava/lang/Object;)V
    const-string v1, "item/{id}"
    invoke-static {p1, v1, v2}, Landroidx/navigation/compose/NavGraphBuilderKt;->composable(Landroidx/navigation/NavGraphBuilder;Ljava/lang/String;Lkotlin/jvm/functions/Function2;)V
    return-object v9
    :cases
    .packed-switch 0
        :destinations
    .end packed-switch
.end method

.class public Lsample/shop/Work;
.super Ljava/lang/Object;
.method public static filter()V
    .locals 1
    const-string v0, "first filter"
    invoke-static {v0, v0}, Landroid/util/Log;->i(Ljava/lang/String;Ljava/lang/String;)I
    return-void
.end method
.method public static listReviews()V
    .locals 1
    const-string v0, "first listReviews"
    invoke-static {v0, v0}, Landroid/util/Log;->i(Ljava/lang/String;Ljava/lang/String;)I
    return-void
.end method
.method public static pay()V
    .locals 1
    const-string v0, "first pay"
    invoke-static {v0, v0}, Landroid/util/Log;->i(Ljava/lang/String;Ljava/lang/String;)I
    return-void
.end method
.method public static refresh()V
    .locals 1
    const-string v0, "first refresh"
    invoke-static {v0, v0}, Landroid/util/Log;->i(Ljava/lang/String;Ljava/lang/String;)I
    return-void
.end method

.class public abstract interface Lkotlin/jvm/functions/Function0;
# An interface has no constructor <init>, and this line keeps the assembler from adding one.
.super Ljava/lang/Object;
.method public abstract invoke()Ljava/lang/Object;
.end method

.class public abstract interface Lkotlin/jvm/functions/Function1;
# An interface has no constructor <init>, and this line keeps the assembler from adding one.
.super Ljava/lang/Object;
.method public abstract invoke(Ljava/lang/Object;)Ljava/lang/Object;
.end method

.class public abstract interface Lkotlin/jvm/functions/Function2;
# An interface has no constructor <init>, and this line keeps the assembler from adding one.
.super Ljava/lang/Object;
.method public abstract invoke(Ljava/lang/Object;Ljava/lang/Object;)Ljava/lang/Object;
.end method

.class public abstract interface Lkotlin/jvm/functions/Function3;
# An interface has no constructor <init>, and this line keeps the assembler from adding one.
.super Ljava/lang/Object;
.method public abstract invoke(Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;)Ljava/lang/Object;
.end method

.class public Landroidx/compose/runtime/Composer;
.super Ljava/lang/Object;
.method public toString()Ljava/lang/String;
    .locals 1
    const-string v0, "Start/end imbalance"
    return-object v0
.end method

.class public Landroidx/compose/ui/text/TextStyle;
.super Ljava/lang/Object;
.method public toString()Ljava/lang/String;
    .locals 1
    const-string v0, "TextStyle(color="
    return-object v0
.end method

.class public Landroidx/compose/runtime/MutableState;
.super Ljava/lang/Object;
.method public toString()Ljava/lang/String;
    .locals 1
    const-string v0, "MutableState(value="
    return-object v0
.end method
.method public getValue()Ljava/lang/Object;
    .locals 0
    return-object p0
.end method

.class public Landroidx/navigation/NavController;
.super Ljava/lang/Object;
.method public toString()Ljava/lang/String;
    .locals 1
    const-string v0, "Ignoring popBackStack to route "
    return-object v0
.end method

.class public abstract interface Landroidx/compose/ui/Modifier;
# An interface has no constructor <init>, and this line keeps the assembler from adding one.
.super Ljava/lang/Object;

.class public Landroidx/compose/ui/Modifier$Companion;
.super Ljava/lang/Object;
.implements Landroidx/compose/ui/Modifier;
.method public toString()Ljava/lang/String;
    .locals 1
    const-string v0, "Modifier"
    return-object v0
.end method

.class public Landroidx/compose/runtime/internal/ComposableLambdaImpl;
.super Ljava/lang/Object;
.implements Lkotlin/jvm/functions/Function2;
.implements Lkotlin/jvm/functions/Function3;

.class public Landroidx/compose/ui/window/DialogWrapper;
.super Landroid/app/Dialog;

.class public Landroidx/compose/material3/ComponentsKt;
.super Ljava/lang/Object;
.method public static Text(Ljava/lang/String;Landroidx/compose/ui/text/TextStyle;Landroidx/compose/runtime/Composer;I)V
    .locals 1
    return-void
.end method
.method public static Button(Lkotlin/jvm/functions/Function0;Landroidx/compose/ui/Modifier;Lkotlin/jvm/functions/Function2;Landroidx/compose/runtime/Composer;I)V
    .locals 1
    return-void
.end method
.method public static AlertDialog(Lkotlin/jvm/functions/Function0;Lkotlin/jvm/functions/Function2;Landroidx/compose/runtime/Composer;I)V
    .locals 1
    new-instance v0, Landroidx/compose/ui/window/DialogWrapper;
    return-void
.end method
.method public static NavHost(Landroidx/navigation/NavController;Ljava/lang/String;Lkotlin/jvm/functions/Function1;Landroidx/compose/runtime/Composer;I)V
    .locals 1
    return-void
.end method
.method public static materializeModifier(Landroidx/compose/runtime/Composer;Landroidx/compose/ui/Modifier;)Landroidx/compose/ui/Modifier;
    .locals 0
    return-object p1
.end method
.method public static stringResource(ILandroidx/compose/runtime/Composer;)Ljava/lang/String;
    .locals 1
    const/4 v0, 0
    return-object v0
.end method
