from typing import TYPE_CHECKING

import uiautomator2

if TYPE_CHECKING:
    from .store import HomePage

IDS = "com.example.shop:id/"


class BasePage:
    def __init__(self, driver: uiautomator2.Device) -> None:
        self.driver = driver


class BasePageBelowHome(BasePage):
    def go_up(self) -> "HomePage":
        from .store import HomePage

        self.driver(description="Navigate up").click()
        return HomePage(self.driver)
