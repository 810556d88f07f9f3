"""The pages on which people shop."""

from aeting import Widget, action, entry_point, go_to, launch_app, page_object

APP = "com.example.shop"


@page_object("shop.home")
class Home:
    window = f"{APP}/.HomeActivity"
    search_field = Widget(id="search")
    featured = Widget(id="featured")
    cart_btn = Widget(id="cart")
    account_btn = Widget(id="account")
    settings_btn = Widget(text="Settings")

    @entry_point
    def open(self) -> None:
        launch_app()

    @go_to("shop.product")
    def open_featured(self) -> None:
        self.featured.click()

    @go_to("shop.cart", requires=["logged_in"])
    def open_cart(self) -> None:
        self.cart_btn.click()

    @go_to("shop.login", requires=["!logged_in"])
    def open_login(self) -> None:
        self.account_btn.click()

    @go_to("shop.settings")
    def open_settings(self) -> None:
        self.settings_btn.click()


class BelowHome:
    """What the pages one step from the home page share."""

    up_btn = Widget(description="Navigate up")

    @go_to("shop.home")
    def go_up(self) -> None:
        self.up_btn.click()


@page_object("shop.product")
class Product(BelowHome):
    window = f"{APP}/.ProductActivity"
    add_btn = Widget(id="add", text="Add to cart")

    @action(sets=["cart_filled"])
    def add_to_cart(self) -> None:
        self.add_btn.click()


@page_object("shop.cart")
class Cart(BelowHome):
    window = f"{APP}/.CartActivity"
    pay_btn = Widget(id="pay", requires=["cart_filled", "online"], clears=["cart_filled"])
    retry_btn = Widget(text="Retry", requires=["!online"])
