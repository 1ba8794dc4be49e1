from django.http import HttpRequest

from rooms.members import names


def name_of(request: HttpRequest) -> str:
    """Who is acting on the board. Most actions are far from the field for the name, so a slip in it stops none."""
    return names.person_from(name_as_typed(request))


def name_as_typed(request: HttpRequest) -> str:
    """The home's owner picks a name, which every request carries."""
    account = request.user.get_username()
    if account == names.HUMAN:
        return request.POST.get("speaker", "").strip() or account
    return names.person_from(names.of_account(account))
