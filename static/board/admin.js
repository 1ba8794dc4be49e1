// A double-click submits once. The second answer would take the place of the first, which may hold a new token.
addEventListener("click", (event) => event.detail > 1 && event.target.type === "submit" && event.preventDefault());
