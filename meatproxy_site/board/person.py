from django.http import HttpRequest

from rooms import names


def name_of(request: HttpRequest) -> str:
    """Who is acting on the board. The home's owner picks a name, which every request carries."""
    account = request.user.get_username()
    if account == names.HUMAN:
        return request.POST.get("speaker", "").strip() or account
    return names.of_account(account)
