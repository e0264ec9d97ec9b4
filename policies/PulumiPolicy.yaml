runtime: nodejs
description: Holds every container to its node selector and its granted privileges.
