"""A Flask route that only reads a delivery and answers it, and gunicorn's settings for it."""

wsgi_app = "bench.bare_flask:create_app()"
worker_class = "gevent"
control_socket_disable = True


def create_app():
    from flask import Flask, request  # In the worker, once gevent has patched it.

    app = Flask(__name__)

    @app.post("/three")
    def accept():
        request.get_data()
        return {"run_id": "none"}, 202

    return app
