package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sluice-proxy/sluice/internal/config"
	"github.com/sluice-proxy/sluice/internal/engine"
	"github.com/sluice-proxy/sluice/internal/identity"
	"github.com/sluice-proxy/sluice/internal/memory"
	"github.com/sluice-proxy/sluice/internal/store"
	"github.com/sluice-proxy/sluice/internal/telemetry"
	"github.com/sluice-proxy/sluice/redact"
)

func memoryCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "memory",
		Short: "Search, fill, export and erase long-term memory",
		Example: `  sluice memory add --space work "We deploy on Tuesdays"
  sluice memory search --space work deploy
  sluice memory export --space work --clean`,
	}
	cmd.AddCommand(
		spacesCommand(), searchCommand(), timelineCommand(), getCommand(), exportCommand(),
		addCommand(), importCommand(), forgetCommand(), distilCommand(), mcpCommand(),
	)
	return cmd
}

// withLibrary opens the configuration's store for as long as use runs.
func withLibrary(cmd *cobra.Command, flags *configFlags, use func(*engine.Engine, *memory.Library) error) error {
	e, err := flags.engine()
	if err != nil {
		return err
	}
	if !e.Config.Memory.Enabled {
		return errors.New("memory is off; set memory.enabled to true, and store.url to a database such as sqlite:sluice.db")
	}
	db, err := store.Open(e.Config.Store)
	if err != nil {
		return err
	}
	defer db.Close()
	if err := db.Ready(cmd.Context()); err != nil {
		return fmt.Errorf("store.url: %w", err)
	}
	log := telemetry.NewLogger(config.Log{Level: "warn", Format: "console"}, cmd.ErrOrStderr())
	defer log.Sync() //nolint:errcheck // a terminal cannot be synced
	return use(e, memory.NewLibrary(db, log))
}

// An openSpace is the space that a command's flags name.
type openSpace struct {
	*memory.Space
	newVault func() *redact.Vault
}

// inSpace gives cmd the flags that name a space, and makes it run in that space.
func inSpace(cmd *cobra.Command, run func(s openSpace, args []string) error) *cobra.Command {
	flags := addConfigFlags(cmd)
	name := cmd.Flags().String("space", "", "the space's name, as in X-Sluice-Memory (default: the client's memory_space)")
	client := cmd.Flags().String("client", "", "whose space it is: a name in auth.keys, or a client as sluice memory spaces shows it")
	team := cmd.Flags().String("team", "", "that client's team, if it signs in with a token")
	user := cmd.Flags().String("user", "", "the end user, if the client's requests name one")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return withLibrary(cmd, flags, func(e *engine.Engine, library *memory.Library) error {
			who, err := identity.Named(e.Config, *client, *team)
			if err != nil {
				return err
			}
			at := memory.Address{Team: who.Team, Client: who.MemoryOwner, User: strings.TrimSpace(*user)}
			if *name == "" {
				*name = who.MemorySpace
			}
			if at.Name, err = config.SpaceName(*name); *name == "" {
				return errors.New("name the space with --space; sluice memory spaces lists them")
			} else if err != nil {
				return fmt.Errorf("--space: %w", err)
			}
			e = e.Team(who.Team)
			space := library.Open(at, e.MemoryTools(engine.Reader{Client: who.Name}))
			if err := space.Expire(cmd.Context()); err != nil {
				return err
			}
			return run(openSpace{space, func() *redact.Vault { return e.MarkerVault(who.Scope) }}, args)
		})
	}
	return cmd
}
