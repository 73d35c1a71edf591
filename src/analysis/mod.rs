//! Documents, their caches, and the facade that the server and the command line share.
