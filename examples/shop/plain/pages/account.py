from typing import TYPE_CHECKING

from .base import IDS, BasePage, BasePageBelowHome

if TYPE_CHECKING:
    from .store import HomePage


class LoginPage(BasePageBelowHome):
    def log_in(self, user: str) -> "HomePage":
        from .store import HomePage

        self.driver(resourceId=IDS + "user").set_text(user)
        self.driver(text="Log in").click()
        return HomePage(self.driver)


class SettingsPage(BasePageBelowHome):
    def open_about(self) -> "AboutPage":
        self.driver(text="About").click()
        return AboutPage(self.driver)

    def log_out(self) -> None:
        self.driver(text="Log out").click()


class AboutPage(BasePage):
    def back(self) -> SettingsPage:
        self.driver(text="Back").click()
        return SettingsPage(self.driver)
