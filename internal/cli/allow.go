package cli

type guardCommands struct{}
