"""All that exists only so that earlier releases' plugins, match ids and results keep working.

Nothing here is needed to understand today's cutcard. Any layer may call into it.
"""
