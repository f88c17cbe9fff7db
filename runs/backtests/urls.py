from django.urls import path

from runs.backtests import views

pages = [
    path("runs/<int:pk>/grade/", views.grade, name="grade"),
    path("agents/<slug:slug>/backtest/", views.new_backtest, name="new_backtest"),
    path("agents/backtests/<int:pk>/", views.backtest, name="backtest"),
    path("agents/backtests/<int:pk>/save/", views.save, name="save_backtest"),
]
