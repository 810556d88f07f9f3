import uiautomator2

from .account import LoginPage, SettingsPage
from .base import IDS, BasePage, BasePageBelowHome


class HomePage(BasePage):
    @property
    def search_field(self) -> uiautomator2.UiObject:
        return self.driver(resourceId=IDS + "search")

    def open_featured(self) -> "ProductPage":
        self.driver(resourceId=IDS + "featured").click()
        return ProductPage(self.driver)

    def open_cart(self) -> "CartPage":
        self.driver(resourceId=IDS + "cart").click()
        return CartPage(self.driver)

    def open_login(self) -> LoginPage:
        self.driver(resourceId=IDS + "account").click()
        return LoginPage(self.driver)

    def open_settings(self) -> SettingsPage:
        self.driver(text="Settings").click()
        return SettingsPage(self.driver)


class ProductPage(BasePageBelowHome):
    def add_to_cart(self) -> None:
        self.driver(resourceId=IDS + "add").click()


class CartPage(BasePageBelowHome):
    def pay(self) -> None:
        self.driver(resourceId=IDS + "pay").click()
