package main

import (
	"context"
	"errors"
	"os"

	"github.com/spf13/pflag"
	"k8s.io/apiextensions-apiserver/pkg/cmd/server/options"
	genericapiserver "k8s.io/apiserver/pkg/server"
)

// runServer runs the part of kube-apiserver that serves CRDs and custom resources, and adds a
// webhook that runs its policies on other kinds. It reads the policies, and asks who may do what,
// from the kube-apiserver that its flags name.
func runServer(arguments []string) error {
	settings := options.NewCustomResourceDefinitionsServerOptions(os.Stdout, os.Stderr)
	flags := pflag.NewFlagSet("server", pflag.ExitOnError)
	settings.AddFlags(flags)
	err := errors.Join(
		flags.Parse(arguments),
		settings.ServerRunOptions.ComponentGlobalsRegistry.Set(),
		settings.Complete(),
		settings.Validate(),
	)
	if err != nil {
		return err
	}
	config, err := settings.Config()
	if err != nil {
		return err
	}
	webhook, err := newWebhook(config.GenericConfig.AdmissionControl)
	if err != nil {
		return err
	}
	server, err := config.Complete().New(genericapiserver.NewEmptyDelegate())
	if err != nil {
		return err
	}
	server.GenericAPIServer.Handler.NonGoRestfulMux.Handle("/review", webhook)
	return server.GenericAPIServer.PrepareRun().RunWithContext(context.Background())
}
