package main

import (
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/sluice-proxy/sluice/internal/config"
	"github.com/sluice-proxy/sluice/internal/engine"
	"github.com/sluice-proxy/sluice/presets"
)

// configFlags are the flags of every command that reads the configuration.
type configFlags struct {
	file    string
	presets []string
}

func addConfigFlags(cmd *cobra.Command) *configFlags {
	f := new(configFlags)
	cmd.Flags().StringVarP(&f.file, "config", "c", os.Getenv("SLUICE_CONFIG"), "a YAML config file (or $SLUICE_CONFIG)")
	cmd.Flags().StringSliceVarP(&f.presets, "preset", "p", strings.FieldsFunc(os.Getenv("SLUICE_PRESET"), func(r rune) bool { return r == ',' }),
		"presets to apply in order, such as openai,coding (or $SLUICE_PRESET)")
	// These fail only for a flag that does not exist.
	_ = cmd.MarkFlagFilename("config", "yaml", "yml")
	_ = cmd.RegisterFlagCompletionFunc("preset", completePresets)
	return f
}

func completePresets(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	var names []string
	for _, p := range presets.List() {
		names = append(names, cobra.CompletionWithDesc(p.Name, p.Description))
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

func (f *configFlags) load() (*config.Config, error) {
	return config.Load(config.Sources{Presets: f.presets, File: f.file, Env: os.Environ()})
}

func (f *configFlags) engine() (*engine.Engine, error) {
	c, err := f.load()
	if err != nil {
		return nil, err
	}
	return engine.New(c, engine.NewProcessState())
}

// teamEngine returns a team's engine or, for no name, the top level's.
func (f *configFlags) teamEngine(name string) (*engine.Engine, error) {
	e, err := f.engine()
	if err != nil || name == "" {
		return e, err
	}
	name, err = e.Config.TeamOf(name)
	return e.Team(name), err
}

// text reads input as editors and shells save it: UTF-8, or UTF-16 with a byte order mark.
func text(in io.Reader) io.Reader { return transform.NewReader(in, unicode.BOMOverride(transform.Nop)) }
