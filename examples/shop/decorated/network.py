"""Actions on the device, which a route can take from any page."""

from aeting import Device, device_action


@device_action(clears=["online"])
def wifi_off(device: Device) -> None:
    device.shell("svc wifi disable")


@device_action(sets=["online"])
def wifi_on(device: Device) -> None:
    device.shell("svc wifi enable")
