package main

import (
	"errors"
	"fmt"
	"io"
	"net"
	"os"

	"github.com/spf13/cobra"

	"github.com/sluice-proxy/sluice/internal/config"
	"github.com/sluice-proxy/sluice/internal/launch"
	"github.com/sluice-proxy/sluice/internal/sandbox"
)

// A run is one use of `sluice run`.
type run struct {
	config    *configFlags
	logFile   string
	sandboxed bool
	sandbox   sandbox.Options
	// stderr gets all that sluice says, since standard output is the command's.
	stderr io.Writer
}

func runCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run [flags] -- COMMAND [ARGUMENT]...",
		Short: "Run a command or a coding agent through a proxy of its own",
		Long: "Run a command with OPENAI_BASE_URL and ANTHROPIC_BASE_URL set to a proxy of its own, and exit with its status.\n" +
			"Claude Code and Codex also get the coding preset. At the end, a summary goes to standard error.",
		Example: `  sluice run -- claude
  sluice run --config sluice.yaml -- python app.py
  sluice run --sandbox --allow-host registry.npmjs.org -- codex`,
	}
	r, flags := &run{config: addConfigFlags(cmd)}, cmd.Flags()
	flags.SetInterspersed(false) // flags after the command's name are its own
	flags.StringVar(&r.logFile, "log", "", "append the proxy's log to this file")
	flags.BoolVar(&r.sandboxed, "sandbox", false, "isolate the command with bubblewrap: no credentials, no network, and only this folder writable")
	flags.StringSliceVar(&r.sandbox.Hosts, "allow-host", nil, "a host that the sandbox may reach, such as pypi.org, *.github.com or localhost:5432")
	flags.StringSliceVar(&r.sandbox.Env, "allow-env", nil, "a variable to pass into the sandbox although it looks secret")
	flags.StringArrayVar(&r.sandbox.Read, "read", nil, "a path that the sandbox may read although it would be hidden")
	flags.StringArrayVar(&r.sandbox.Write, "write", nil, "a further path that the sandbox may write to")
	flags.StringArrayVar(&r.sandbox.Hide, "hide", nil, "a further path to hide from the sandbox")
	inside := flags.StringSlice(sandbox.InsideFlag, nil, "")
	flags.Lookup(sandbox.InsideFlag).Hidden = true

	// A mistake in sluice's own arguments must not look like a status of the command.
	fail := func(cmd *cobra.Command, err error) error {
		fmt.Fprintln(cmd.ErrOrStderr(), "sluice:", err)
		os.Exit(launch.StatusOf(err))
		return nil
	}
	cmd.SetFlagErrorFunc(fail)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			return fail(cmd, errors.New("name the command to run, as in: sluice run -- claude"))
		}
		for _, name := range []string{"allow-host", "allow-env", "read", "write", "hide"} {
			if flags.Changed(name) && !r.sandboxed {
				return fail(cmd, fmt.Errorf("--%s has no effect without --sandbox", name))
			}
		}
		if len(*inside) > 0 {
			status, err := sandbox.Inside(*inside, args)
			if err != nil {
				return fail(cmd, err)
			}
			os.Exit(status)
		}
		r.stderr = cmd.ErrOrStderr()
		status, err := r.run(launch.Command{Args: args, Env: launch.ParseEnv(os.Environ())})
		if err != nil {
			return fail(cmd, err)
		}
		launch.Exit(status)
		return nil
	}
	return cmd
}

// run returns the command's exit status.
func (r *run) run(command launch.Command) (status int, err error) {
	sources := config.Sources{Presets: r.config.presets, File: r.config.file, Env: os.Environ()}
	if agent, _ := launch.FindAgent(command.Args); agent != nil {
		sources.Presets = append([]string{"coding"}, sources.Presets...)
	}
	var warnings launch.HeldLog
	var log io.Writer = &warnings
	if r.logFile == "" {
		sources.Flags = map[string]string{"log.level": "warn", "log.format": "console"}
	} else {
		file, err := os.OpenFile(r.logFile, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
		if err != nil {
			return 0, fmt.Errorf("--log: %w", err)
		}
		defer file.Close()
		log = file
	}
	proxy, err := launch.StartProxy(sources, log)
	if err != nil {
		return 0, err
	}
	warnings.Release(r.stderr)
	for _, name := range []string{"OPENAI_BASE_URL", "ANTHROPIC_BASE_URL"} {
		if command.Env[name] != "" {
			fmt.Fprintf(r.stderr, "sluice: %s is replaced for this run; requests go to the providers in sluice's config\n", name)
		}
	}
	defer func() {
		if err := proxy.Close(); err != nil {
			fmt.Fprintln(r.stderr, "sluice: the last traces or audit lines may be lost:", err)
		}
		if warnings.Release(r.stderr); err == nil {
			fmt.Fprint(r.stderr, &proxy.Summary)
		}
	}()
	folder, err := os.MkdirTemp("", "sluice-run")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(folder)
	paceCollector()
	if !r.sandboxed {
		return runPlain(command, proxy, folder)
	}
	if status, err = r.runSandboxed(command, proxy, folder); err != nil {
		return 0, fmt.Errorf("the sandbox cannot start, so the command was not run: %w", err)
	}
	return status, nil
}

// runPlain runs the command with all of the user's rights. folder is for the files that point it at the proxy.
func runPlain(command launch.Command, proxy *launch.Proxy, folder string) (int, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return 0, err
	}
	proxy.Serve(listener)
	if command, err = proxy.Point(command, "http://"+listener.Addr().String(), folder, false); err != nil {
		return 0, err
	}
	supervisor := launch.NewSupervisor()
	process, err := launch.Start(command)
	if err != nil {
		return 0, err
	}
	return supervisor.Supervise(process)
}

func (r *run) runSandboxed(command launch.Command, proxy *launch.Proxy, folder string) (int, error) {
	box, err := sandbox.New(r.sandbox, command.Env, r.config.file, proxy.Config)
	if err != nil {
		return 0, err
	}
	if agent, _ := launch.FindAgent(command.Args); agent != nil && !proxy.HasKeyFor(agent.Provider) {
		fmt.Fprintf(r.stderr, "sluice: provider %s has no API key, and the agent's own sign-in is hidden in the sandbox\n", agent.Provider)
	}
	command.Env = box.Env
	if command, err = proxy.Point(command, sandbox.ProxyURL, folder, true); err != nil {
		return 0, err
	}
	if err := box.Show(folder); err != nil {
		return 0, err
	}
	supervisor := launch.NewSupervisor()
	process, listener, err := box.Start(command, supervisor)
	if err != nil {
		return 0, err
	}
	proxy.Serve(listener)
	status, err := supervisor.Supervise(process)
	proxy.Summary.Blocked("unlisted_host", box.Refused())
	for _, warning := range box.Review() {
		fmt.Fprintln(r.stderr, "sluice:", warning)
	}
	return status, err
}
