package main

import (
	"bytes"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/sluice-proxy/sluice/detect"
	"github.com/sluice-proxy/sluice/internal/engine"
	"github.com/sluice-proxy/sluice/internal/eval"
	"github.com/sluice-proxy/sluice/router"
)

func evalCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "eval", Short: "Score detection or routing on your own labelled data"}
	cmd.AddCommand(evalPrivacyCommand(), evalRoutingCommand())
	return cmd
}

// scoring makes cmd run score on its one file.
func scoring(cmd *cobra.Command, score func(e *engine.Engine, rows io.Reader) error) *cobra.Command {
	flags := addConfigFlags(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		if len(args) != 1 {
			return fmt.Errorf("name one file; see: %s --help", cmd.CommandPath())
		}
		e, err := flags.engine()
		if err != nil {
			return err
		}
		rows, err := os.Open(args[0])
		if err != nil {
			return err
		}
		defer rows.Close()
		return score(e, text(rows))
	}
	return cmd
}

func evalPrivacyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "privacy FILE",
		Short: "Score detection",
		Long: `Score detection. Each line of FILE is {"text", "level", "source", "spans": [{"start", "end", "kind"}]}.
Offsets count code points. A span of kind OTHER may be hidden or not. With several sources, such as
languages or departments, each gets its own scores. The misses come last, and quote the text.`,
		Example: "  sluice eval privacy --config sluice.yaml labelled.jsonl",
	}
	misses := cmd.Flags().Int("misses", 50, "show at most this many misses")
	return scoring(cmd, func(e *engine.Engine, rows io.Reader) error {
		return eval.Privacy(cmd.OutOrStdout(), rows, *misses, func(text string) (string, []detect.Finding, error) {
			job, err := e.CheckText(cmd.Context(), text)
			if err != nil {
				return "", nil, err
			}
			return job.Decision.Level.String(), job.Findings[0], nil
		})
	})
}

func evalRoutingCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "routing FILE",
		Short:   "Replay recorded outcomes, and print the cost and quality curve",
		Long:    `Replay recorded outcomes. Each line of FILE is {"text", "weak", "strong"}: a prompt, and the marks from 0 to 1 that a weak and a strong model earned on it.`,
		Example: "  sluice eval routing --weak-price 0.6 --strong-price 10 --svg curve.svg outcomes.jsonl",
	}
	var options eval.RoutingOptions
	cmd.Flags().Float64Var(&options.WeakPrice, "weak-price", 0.6, "the weak model's price, in any unit")
	cmd.Flags().Float64Var(&options.StrongPrice, "strong-price", 10, "the strong model's price, in the same unit")
	svg := cmd.Flags().String("svg", "", "write a plot of the curve to this file")
	return scoring(cmd, func(e *engine.Engine, rows io.Reader) error {
		var plot bytes.Buffer
		options.SVG = &plot
		options.IsCheap = func(text string) bool {
			job, err := e.CheckText(cmd.Context(), text) // scoring the text reports the error
			return err == nil && job.Decision.Tier == router.Simple
		}
		err := eval.Routing(cmd.OutOrStdout(), rows, func(text string) (float64, error) {
			job, err := e.CheckText(cmd.Context(), text)
			if err != nil {
				return 0, err
			}
			return job.Decision.Score, nil
		}, options)
		if err != nil || *svg == "" {
			return err
		}
		return os.WriteFile(*svg, plot.Bytes(), 0o644)
	})
}
