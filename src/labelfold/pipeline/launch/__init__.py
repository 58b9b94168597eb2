"""Starting a job, with the ``resources`` that it needs.

A rule's shell line calls the ``launcher``. That starts a ``supervisor``, through the
``fork_server`` if there is one. In it the ``runner`` verifies the inputs, has a ``worker`` do the
step, and writes the receipt. ``console`` and ``reasons`` tell the user what is going on.
"""
