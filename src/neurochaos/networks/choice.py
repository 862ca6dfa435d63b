"""The networks that a user chose, sorted by what they read."""

from neurochaos.data.options import Options
from neurochaos.networks.catalogue import Network
from neurochaos.networks.files import networks_folder
from neurochaos.networks.pinning import pin_network


def chosen_network(options: Options, for_text: bool) -> Network | None:
    """The network that the options name for text, or for photos, pinned as it is now."""
    pinned = [pin_network(name, networks_folder(options.pretrained)) for name in options.networks]
    found = list(dict.fromkeys(network for network in pinned if network.reads_text == for_text))
    if len(found) > 1:
        raise ValueError(
            f"Both {found[0].name} and {found[1].name} read {'text' if for_text else 'photos'}: "
            "name at most one network for text, and one for photos."
        )
    return found[0] if found else None
