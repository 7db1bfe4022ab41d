package main

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/sluice-proxy/sluice/internal/eval"
)

func tuneCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "tune FILE --out MODEL",
		Short: "Fit routing to your own outcomes or trials",
		Long: `Fit routing to your own outcomes. Each line of FILE is {"text", "weak", "strong"}: a prompt, and the marks that a
weak and a strong model earned on it. FILE may also be the file in trials.path, which is the default, or - for
standard input. To route by the model, set routing.tuned to it.`,
		Example: "  sluice tune outcomes.jsonl --out tuned.json",
	}
	flags := addConfigFlags(cmd)
	out := cmd.Flags().StringP("out", "o", "", "write the model to this file")
	quality := cmd.Flags().Float64("quality", 0.95, "the share of the strong model's quality to keep")
	cmd.RunE = func(_ *cobra.Command, files []string) error {
		// Only the configuration is loaded, since routing.tuned may name the file that is about to be made.
		c, err := flags.load()
		if err != nil {
			return err
		}
		if len(files) == 0 && c.Trials.Path != "" {
			files = []string{c.Trials.Path}
		}
		if len(files) != 1 || *out == "" {
			return fmt.Errorf("name one file of outcomes, and the model's file: %s outcomes.jsonl --out tuned.json", cmd.CommandPath())
		}
		if isSameFile(files[0], *out) {
			return errors.New("--out would overwrite the outcomes; name another file")
		}
		return eachFile(files, cmd.InOrStdin(), func(_ string, rows io.Reader) error {
			model, report, err := eval.Tune(text(rows), *quality)
			if fmt.Fprint(cmd.OutOrStdout(), report); err != nil {
				return err
			}
			if err := model.Save(*out); err != nil {
				return err
			}
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "Wrote %s.\n", *out)
			return err
		})
	}
	return cmd
}

func isSameFile(a, b string) bool {
	first, errFirst := os.Stat(a)
	second, errSecond := os.Stat(b)
	return errFirst == nil && errSecond == nil && os.SameFile(first, second)
}
