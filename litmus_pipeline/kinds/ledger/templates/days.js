addMonth("{{ month }}", [{{ rows | safe }}]);
