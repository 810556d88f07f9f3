"""The pages for logging in and for the settings."""

from store import APP, BelowHome

from aeting import Device, Widget, action, go_to, page_object


@page_object("shop.login")
class Login(BelowHome):
    window = f"{APP}/.LoginActivity"
    user_field = Widget(id="user")
    submit_btn = Widget(text="Log in")

    @go_to("shop.home", sets=["logged_in"], args=["ada"])
    def log_in(self, user: str) -> None:
        self.user_field.set_text(user)
        self.submit_btn.click()


@page_object("shop.settings")
class Settings(BelowHome):
    window = f"{APP}/.SettingsActivity"
    about_btn = Widget(text="About")
    logout_btn = Widget(text="Log out")

    @go_to("shop.about")
    def open_about(self) -> None:
        self.about_btn.click()

    @action(requires=["logged_in"], clears=["logged_in"])
    def log_out(self) -> None:
        self.logout_btn.click()


@page_object("shop.about")
class About:
    device: Device
    window = f"{APP}/.AboutActivity"
    back_btn = Widget(text="Back")

    @go_to("shop.settings")
    def back(self) -> None:
        self.back_btn.click()


@page_object("shop.about", android="<9")
class AboutBeforeAndroid9(About):
    """Old devices have no Back button on this page."""

    @go_to("shop.settings")
    def back(self) -> None:
        self.device.press("back")
