"""The things that scheduling is about: releases, DAGs, tasks, runs, assets and instants."""
