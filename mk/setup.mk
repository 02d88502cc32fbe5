# The other goals go to a second make, which starts after setup and so finds the Lua it installed.

later_goals := $(filter-out setup,$(MAKECMDGOALS))

.PHONY: setup after-setup $(later_goals)

setup:
	@mk/setup $(if $(LUA),own,$(or $(LUA_VERSION),5.4)) $(later_goals)

after-setup: setup
	@$(MAKE) $(later_goals)

$(later_goals): after-setup
	@:
