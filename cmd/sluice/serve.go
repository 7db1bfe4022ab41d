package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/sluice-proxy/sluice/internal/demo"
	"github.com/sluice-proxy/sluice/proxy"
)

func serveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the proxy",
		Long:  "Run the proxy. It reloads its config when the file changes and on SIGHUP. SIGTERM lets streams finish; a second one ends it at once.",
		Example: `  sluice serve
  sluice serve --preset anthropic,coding
  SLUICE_LOCAL__MODEL=ollama/llama3.2 sluice serve --config sluice.yaml`,
		Args: cobra.NoArgs,
	}
	flags := addConfigFlags(cmd)
	listen := cmd.Flags().String("listen", "", "the address to listen on (default 127.0.0.1:8402)")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		hangups := make(chan os.Signal, 1)
		signal.Notify(hangups, syscall.SIGHUP)
		ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
		context.AfterFunc(ctx, stop)
		defer stop()

		options := proxy.Options{Presets: flags.presets, ConfigFile: flags.file, Set: map[string]string{}}
		if *listen != "" {
			options.Set["listen"] = *listen
		}
		server, err := proxy.New(options)
		if err != nil {
			return err
		}
		go func() {
			for range hangups {
				_ = server.Reload() // it logs its error
			}
		}()
		paceCollector()
		return server.Run(ctx)
	}
	return cmd
}

func demoCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "demo [TEXT]...",
		Short: "See the proxy work against a built-in echo provider",
		Example: `  sluice demo
  sluice demo "Invoice Ana Ruiz, IBAN ES91 2100 0418 4502 0005 1332"`,
		RunE: func(cmd *cobra.Command, texts []string) error {
			return demo.Run(cmd.Context(), cmd.OutOrStdout(), texts)
		},
	}
}
