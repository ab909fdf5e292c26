"""The plugins that come with Foliot, written against its public interface alone."""
